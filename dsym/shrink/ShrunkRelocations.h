// A library's dSYM can be merged into a program's only by its relocation map, which gives offsets
// in the DWARF. Shrinking moves those fields, but no address changes. So the old map still says
// which symbol each address stands for, and a walk over the new DWARF finds the fields that hold
// them.
#pragma once

#include "bundle/RelocationMap.h"

namespace dsymkit {

/// The relocation map of `shrunk`, from that of `old`. Unless it has only backtraces, throws if a
/// function or a variable that the old map has cannot be listed again.
Buffer rewriteRelocationMap(const RelocationMap &map, const MachOFile &old, const MachOFile &shrunk,
                            bool hasOnlyBacktraces);

} // namespace dsymkit
