#pragma once

#include "index/Tables.h"
#include "link/BundleFiles.h"
#include "link/Layout.h"
#include "link/Writes.h"

namespace dsymkit {

std::vector<WholeSection> buildIndex(const Workers &workers, EmittedDwarf &emitted,
                                     const DwarfLayout &layout);

/// Writes the Mach-O file around the linked DWARF, and makes the bundle's other files.
LinkedSlice assembleSlice(const Workers &workers, const SliceInputs &inputs, EmittedDwarf &emitted,
                          const DwarfLayout &layout, std::vector<WholeSection> sections,
                          FileRegion out, Diagnostics &diagnostics);

} // namespace dsymkit
