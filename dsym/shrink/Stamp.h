// Shrinking twice would change a file for little: the merged classes alter which abbreviations are
// the commonest, and which copy of a type comes first. So the first string of .debug_str records
// what was done, with a hash of .debug_info that shows whether any tool has rewritten that since.
#pragma once

#include "dwarf/Sections.h"

#include <string>

namespace dsymkit {

/// What .debug_str starts with. Its size does not depend on `info`.
std::string stampFor(Bytes info, bool hasOnlyBacktraces);

/// Whether shrinking has nothing left to do.
bool isShrunk(const DwarfSections &sections, bool wantsOnlyBacktraces);

} // namespace dsymkit
