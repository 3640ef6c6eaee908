#pragma once

#include "elf/Codec.h"
#include "index/Entry.h"

#include <optional>
#include <string>
#include <vector>

namespace dsymkit {

struct IndexOptions {
  /// What --help or --version prints. If there is any, nothing else is done.
  std::string information;
  std::vector<std::string> inputs;
  std::optional<std::string> output;
  std::optional<std::string> package;
  std::optional<Compression> compression;
  std::optional<Accelerator> accelerator;
  bool wantsIndex = true;
  bool wantsGdbIndex = false;
  bool isComplete = false;
  bool allowsNoDebugInfo = false;
  bool quiet = false;
  unsigned threads = 0;
};

/// Throws an Error for a command line that is wrong.
IndexOptions parseIndexOptions(int argc, const char *const *argv);

} // namespace dsymkit
