// The YAML forms of a debug map, and of a list of its objects.
#pragma once

#include "macho/DebugMap.h"

#include "llvm/Support/Allocator.h"

namespace dsymkit {

/// Prints the symbols that each entry has `listed`.
void printDebugMap(llvm::raw_ostream &out, const DebugMap &map);

/// One map for each document in `text`. Symbol names are copied into `names`.
std::vector<DebugMap> parseDebugMaps(StringRef text, StringRef prependPath,
                                     llvm::BumpPtrAllocator &names);

/// The paths in a file for --allow or --disallow.
std::vector<std::string> parseObjectList(StringRef text, StringRef prependPath);

} // namespace dsymkit
