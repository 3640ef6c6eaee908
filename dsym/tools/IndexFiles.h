#pragma once

#include "support/Diagnostics.h"
#include "tools/IndexOptions.h"

namespace dsymkit {

/// Does what `options` ask to each input: an ELF file, a dSYM bundle, the Mach-O file of one, or a
/// folder of such. An input that fails is reported and the others go on. False if any failed.
bool indexFiles(const IndexOptions &options, Diagnostics &diagnostics);

} // namespace dsymkit
