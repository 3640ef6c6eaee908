// The YAML forms of a debug map, and of the Relocations file in a bundle.
#pragma once

#include "macho/DebugMap.h"
#include "support/Buffer.h"

#include "llvm/Support/Allocator.h"

namespace dsymkit {

/// Prints the symbols that each entry has `listed`.
void printDebugMap(llvm::raw_ostream &out, const DebugMap &map);

/// One map for each document in `text`. Symbol names are copied into `names`.
std::vector<DebugMap> parseDebugMaps(StringRef text, StringRef prependPath,
                                     llvm::BumpPtrAllocator &names);

// A Relocations file is a header, a line for each address in __debug_info that is a symbol's, and
// a footer. Units write their lines in parallel.
Buffer relocationsHeader(const DebugMap &map, bool isEmpty);
void writeRelocation(Buffer &out, uint64_t offset, unsigned size, const MapSymbol &symbol);
Buffer relocationsFooter();

} // namespace dsymkit
