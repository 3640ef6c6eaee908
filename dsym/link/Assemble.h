#pragma once

#include "index/Tables.h"
#include "link/Layout.h"
#include "macho/Companion.h"

namespace dsymkit {

std::vector<WholeSection> buildIndex(const Workers &workers, EmittedUnits &emitted,
                                     const DwarfLayout &layout);

/// The text of the slice's Relocations file.
Chunks listRelocations(const Workers &workers, const DebugMap &map, const EmittedUnits &emitted,
                       const DwarfLayout &layout);

/// Writes the Mach-O file, and returns its size.
uint64_t writeSlice(const Workers &workers, const DebugMap &map, EmittedUnits &emitted,
                    const DwarfLayout &layout, std::span<const WholeSection> wholeSections,
                    OffsetLimit limit, FileRegion out);

void writeChunks(const Workers &workers, const Chunks &chunks, FileRegion out);

} // namespace dsymkit
