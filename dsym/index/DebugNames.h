#pragma once

#include "index/Entry.h"
#include "support/Workers.h"

namespace dsymkit {

/// Writes one 32-bit .debug_names index over `units`. Equal names must have equal string offsets.
/// The caller checks that the result is smaller than 4 GiB. `padding` zeros follow the
/// abbreviations.
Chunks writeDebugNames(const Workers &workers, std::span<const IndexedUnit> units,
                       size_t padding = 0);

} // namespace dsymkit
