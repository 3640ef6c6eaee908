// A file is replaced by a rename, which gives new contents to one name only. So the run remembers
// what became of each file that had several names, and links its other names to that when their
// turn comes. A name that the run is not given keeps the old file, as a build cache needs.
#pragma once

#include "llvm/Support/FileSystem.h"

#include <optional>
#include <string>

namespace dsymkit {

/// Records that the file at `path` is the new version of `original`. A file that moves is recorded
/// again.
void recordNewVersion(const llvm::sys::fs::file_status &original, const std::string &path);

/// Where this run has put the new version of the file at `original`, under another of its names.
std::optional<std::string> newVersionOf(const std::string &original);

} // namespace dsymkit
