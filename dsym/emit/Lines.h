// A line program moves from row to row by differences, so the operations within one function are
// right at any address. Each live function's first row is encoded afresh, and the rest is copied.
#pragma once

#include "emit/Draft.h"

namespace dsymkit {

constexpr uint32_t noSequence = ~0U;

/// Writes the unit's line table. Returns where each of its code ranges' sequences starts, if a DIE
/// may ask. Otherwise ranges share sequences.
std::vector<uint32_t> writeLineTable(Draft &draft);

} // namespace dsymkit
