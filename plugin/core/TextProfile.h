#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace dsymkit::plugin {

/// The distinct function names in a well-formed sample profile in the text format. They point into
/// `text`.
std::vector<llvm::StringRef> namesInTextProfile(llvm::StringRef text);

} // namespace dsymkit::plugin
