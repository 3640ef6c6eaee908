// What a bundle holds beside the DWARF and its relocation map.
#pragma once

#include "input/Objects.h"
#include "link/Link.h"

namespace dsymkit {

struct SliceInputs {
  const DebugMap &map;
  const InputObjects &objects;
  const EngineOptions &options;
};

/// Swift interfaces, remarks and pseudo-probes, from objects that are loaded. With the first slice
/// also CASConfigs.json and the embedded resources.
std::vector<BundleFile> makeBundleFiles(const SliceInputs &inputs, Diagnostics &diagnostics);

} // namespace dsymkit
