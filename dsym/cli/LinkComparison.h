#pragma once

#include "cli/LinkOptions.h"

namespace dsymkit {

/// `--compare`: links with this program and with dsymutil, and prints what each took and where the
/// results differ. `options` are the parsed `arguments`. Returns the exit status.
int compareWithDsymutil(std::span<const char *const> arguments, const LinkOptions &options);

} // namespace dsymkit
