#pragma once

#include "index/Tables.h"
#include "input/Objects.h"
#include "link/Layout.h"
#include "link/Link.h"

namespace dsymkit {

struct SliceInputs {
  const DebugMap &map;
  const InputObjects &objects;
  const EngineOptions &options;
};

std::vector<WholeSection> buildIndex(const Workers &workers, EmittedDwarf &emitted,
                                     const DwarfLayout &layout);

/// Writes the Mach-O file around the linked DWARF, and makes the bundle's other files.
LinkedSlice assembleSlice(const Workers &workers, const SliceInputs &inputs, EmittedDwarf &emitted,
                          const DwarfLayout &layout, std::vector<WholeSection> tables,
                          FileRegion out, Diagnostics &diagnostics);

/// What a bundle holds beside the DWARF and its relocation map: Swift interfaces, remarks and
/// pseudo-probes. With the first slice also CASConfigs.json and the embedded resources.
std::vector<BundleFile> makeBundleFiles(const SliceInputs &inputs, Diagnostics &diagnostics);

} // namespace dsymkit
