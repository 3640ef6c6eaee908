// Apple's linker can merge a dynamic library into a program. The debug map then has the library's
// objects, each after an N_LIB stab with the library's install name. Those objects may be on
// another machine, so the library's own dSYM stands in for them: it is linked like one large
// object, whose addresses are those that the symbols had in the library.
#pragma once

#include "macho/DebugMap.h"
#include "source/Options.h"

namespace dsymkit {

/// Replaces the objects of each merged library by one N_LIB entry for its dSYM. Without a usable
/// dSYM the objects stay, and the map gets a warning.
void substituteLibraryDsyms(DebugMap &map, const InputOptions &options);

} // namespace dsymkit
