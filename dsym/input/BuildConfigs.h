// With its compilation cache on, Xcode leaves two files in a folder above a target's objects.
// `.cas-config` says where the cache is. `compilation-prefix-map.json` says which real folders are
// meant by prefixes such as /^src, which make the objects the same on every machine.
#pragma once

#include "macho/DebugMap.h"

namespace dsymkit {

/// Fills in what the maps and their entries say about those files.
void findBuildConfigs(std::span<DebugMap> maps);

} // namespace dsymkit
