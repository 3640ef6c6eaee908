#pragma once

#include "elf/ElfImage.h"
#include "support/Diagnostics.h"

namespace dsymkit {

/// Replaces the DWARF of a linked file, and empties its indexes. False if it is shrunk already.
bool shrinkElf(const Workers &workers, ElfImage &image, bool keepsOnlyBacktraces,
               Diagnostics &diagnostics);

} // namespace dsymkit
