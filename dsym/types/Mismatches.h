// A name has a mismatch if two of its pieces claim different things. Most links of C++ have no
// mismatch, and then keys are exact. Otherwise only the slots that can reach one are affected.
#pragma once

#include "live/Pieces.h"
#include "support/Workers.h"

namespace dsymkit {

enum class Mismatch : uint8_t { None, Reached, Own };

/// By slot. Empty if there is no mismatch.
std::vector<Mismatch> findAffectedSlots(const Workers &workers, const LinkGraph &link);

} // namespace dsymkit
