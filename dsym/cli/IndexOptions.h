#pragma once

#include "elf/Codec.h"
#include "index/Entry.h"
#include "support/PrefixMap.h"

#include <optional>
#include <string>
#include <vector>

namespace dsymkit {

/// dsymkit-shrink is dsymkit-index with one more step, so the two share their command line.
enum class Tool : uint8_t { Index, Shrink };

inline const char *nameOf(Tool tool) {
  return tool == Tool::Shrink ? "dsymkit-shrink" : "dsymkit-index";
}

struct IndexOptions {
  Tool tool = Tool::Index;
  /// What --help or --version prints. If there is any, nothing else is done.
  std::string information;
  std::vector<std::string> inputs;
  std::optional<std::string> output;
  std::optional<std::string> package;
  /// Where --split puts its `.build-id` folder.
  std::optional<std::string> debugFolder;
  std::optional<Compression> compression;
  std::optional<Accelerator> accelerator;
  PrefixMap prefixMap;
  bool wantsIndex = true;
  bool wantsGdbIndex = false;
  bool namesMainForGdb = false;
  bool splits = false;
  bool warningsAreErrors = false;
  bool isComplete = false;
  bool keepsOnlyBacktraces = false;
  bool allowsGrowth = false;
  bool allowsNoDebugInfo = false;
  bool quiet = false;
  unsigned threads = 0;
};

/// Throws an Error for a command line that is wrong.
IndexOptions parseIndexOptions(Tool tool, int argc, const char *const *argv);

} // namespace dsymkit
