#pragma once

#include "dwarf/LookupTables.h"
#include "reindex/Reindex.h"

namespace dsymkit {

/// The .gdb_index of a program. `scans` has one for each of `units`, which are all that the program
/// and its split files have.
Buffer buildGdbIndex(const Workers &workers, std::span<const ListedUnit> units,
                     std::span<const GdbScan> scans, const Liveness &live,
                     const AddressRangeSets &addressRanges, bool namesMain);

} // namespace dsymkit
