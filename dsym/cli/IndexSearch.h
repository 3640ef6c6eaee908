#pragma once

#include "cli/IndexOptions.h"

namespace dsymkit {

/// A file or a dSYM to work on.
struct IndexInput {
  std::string path;
  /// Nothing for a run in place.
  std::optional<std::string> output;
  /// It was found in a folder, and not named by the user.
  bool wasFound = false;
};

/// What an argument stands for: itself, or if it is a folder but no dSYM, the files and dSYMs below
/// it that `options` apply to, in order of name. Symbolic links below it are not followed.
std::vector<IndexInput> inputsOf(const std::string &argument, const IndexOptions &options);

bool isStaticArchive(Bytes file);

} // namespace dsymkit
