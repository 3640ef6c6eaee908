// A name is in conflict if two of its pieces claim different things. Most links of C++ have no
// conflict, and then keys are exact. Otherwise only the slots that can reach one are in doubt.
#pragma once

#include "select/Pieces.h"
#include "support/Workers.h"

namespace dsymkit {

enum class Doubt : uint8_t { None, ReachesConflict, InConflict };

/// By slot. Empty if there is no conflict.
std::vector<Doubt> findDoubtfulSlots(const Workers &workers, const LinkGraph &link);

} // namespace dsymkit
