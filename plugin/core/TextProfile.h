#pragma once

#include "llvm/ProfileData/FunctionId.h"

#include <vector>

namespace dsymkit::plugin {

/// The distinct function names in a well-formed sample profile in the text format. They point into
/// `text`.
std::vector<llvm::sampleprof::FunctionId> namesInTextProfile(llvm::StringRef text);

} // namespace dsymkit::plugin
