#pragma once

#include "support/Diagnostics.h"
#include "tools/IndexOptions.h"

namespace dsymkit {

/// Does what `options` ask to an ELF file, a dSYM bundle or the Mach-O file of one.
void indexFiles(const IndexOptions &options, Diagnostics &diagnostics);

} // namespace dsymkit
