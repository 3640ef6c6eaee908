#pragma once

#include "index/Entry.h"
#include "support/Workers.h"

namespace dsymkit {

/// Writes one of the Apple tables. Equal names must have equal string offsets, and none may be 0.
/// The caller checks that the result is smaller than 4 GiB.
Chunks writeAppleTable(const Workers &workers, std::span<const IndexedUnit> units,
                       AppleTable table);

} // namespace dsymkit
