#pragma once

#include "cli/IndexOptions.h"

namespace dsymkit {

/// What an input stands for: itself, or if it is a folder but no dSYM, the files and dSYMs below it
/// that `options` apply to, in order of name. Symbolic links below it are not followed.
std::vector<std::string> filesToIndex(const std::string &input, const IndexOptions &options);

} // namespace dsymkit
