#pragma once

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
}

namespace dsymkit::plugin {

/// Whether the sample profile at `path` mentions the function: with samples of its own, as an
/// inlinee or as a call target. A process reads each profile once, however many modules it
/// compiles.
llvm::Expected<bool> isMentionedInSampleProfile(const llvm::Function &function,
                                                llvm::StringRef path);

} // namespace dsymkit::plugin
