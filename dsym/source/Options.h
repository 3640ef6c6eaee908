#pragma once

#include "support/PrefixMap.h"

#include "support/Error.h"

#include <string>
#include <vector>

namespace dsymkit {

/// What decides which inputs are read, and what is kept of them.
struct InputOptions {
  bool sharesTypes = true;
  bool keepsFunctionForStatic = false;
  /// See live/Backtraces.h.
  bool keepsOnlyBacktraces = false;
  /// See types/SharedUnits.h.
  bool makesSharedUnits = false;
  bool importsSharedUnits = false;
  /// For every path in the output.
  PrefixMap prefixMap;
  bool checksObjectTimestamps = true;
  bool checksSwiftModuleTimestamps = true;
  bool includesModulesFromInterfaces = false;
  std::string prependPath;
  /// Prefixes of module paths, and what replaces each.
  std::vector<std::pair<std::string, std::string>> modulePrefixes;
  /// Where the dSYMs of merged libraries are, and which build variant of each is wanted.
  std::vector<std::string> dsymFolders;
  std::string variantSuffix;
  /// Duplicates are dropped once the link holds this many pieces. The output does not depend on it.
  uint64_t duplicateThreshold = 300'000;
  /// About how many bytes of a huge unit's DIEs make one task.
  uint64_t shardSize = 128 << 10;
};

/// Valid input that only an installed dsymutil can link. It is no Error, because skipping the
/// object with a warning would be the wrong answer.
struct NeedsDsymutil : std::runtime_error {
  using runtime_error::runtime_error;
};

} // namespace dsymkit
