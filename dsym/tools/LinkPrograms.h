// The two other programs that dsymkit-link may run.
#pragma once

#include "support/Cleanup.h"
#include "tools/LinkOptions.h"

namespace dsymkit {

/// Runs an installed dsymutil on `input`, with the flags that it understands. It may not be this
/// program under another name.
void runDsymutil(const LinkOptions &options, const std::string &input, const std::string &output,
                 Diagnostics &diagnostics);

/// Throws if dsymkit-verify finds a fault in `path`, which messages call `shownPath`.
void runVerifier(const std::string &path, const std::string &shownPath, const LinkOptions &options);

} // namespace dsymkit
