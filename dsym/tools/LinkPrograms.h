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

/// A folder that is removed again, with everything in it.
class ScratchFolder {
public:
  ScratchFolder();

  std::string pathOf(StringRef name) const { return (folder.path() + "/" + name).str(); }

private:
  ScratchPath folder;
};

} // namespace dsymkit
