// The other programs that dsymkit-link may run.
#pragma once

#include "cli/LinkChild.h"
#include "cli/LinkOptions.h"
#include "fs/Cleanup.h"

namespace dsymkit {

std::string ownPath();

/// Another program of ours, beside this one or else on PATH.
std::string findSibling(StringRef name);

/// An installed dsymutil, which is not this program under another name.
std::string findDsymutil(const LinkOptions &options);

/// Runs that one on `input`, with the flags that it understands. Throws if it fails.
Outcome runDsymutil(const LinkOptions &options, const std::string &input, const std::string &output,
                    Diagnostics &diagnostics);

/// Throws if dsymkit-verify finds a fault in `path`, which messages call `shownPath`.
void runVerifier(const std::string &path, const std::string &shownPath, const LinkOptions &options,
                 Diagnostics &diagnostics);

} // namespace dsymkit
