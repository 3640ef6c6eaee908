// The steps that complete a debug map from other files, before any object is opened.
#pragma once

#include "macho/DebugMap.h"
#include "source/Options.h"

namespace dsymkit {

/// Replaces the objects of each merged library by one N_LIB entry for its dSYM. Without a usable
/// dSYM the objects stay, and the map gets a warning.
void substituteLibraryDsyms(DebugMap &map, const InputOptions &options);

/// Fills in what the maps and their entries say about the files of Xcode's compilation cache.
void findBuildConfigs(std::span<DebugMap> maps);

} // namespace dsymkit
