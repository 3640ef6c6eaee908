#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace dsymkit::plugin {

/// What the user can choose. docs/plugin.md describes each option.
struct Settings {
  bool splitCold = true;
  bool splitExceptions = true;
  bool index = true;
  unsigned minInstructions = 4;
  unsigned unlikelyRatio = 100;
  std::optional<unsigned> coldCount; ///< If not given, the profile decides.
  std::string clusterFile;
  std::optional<bool> exportParts; ///< If not given, the function decides.

  bool operator==(const Settings &) const = default;
};

struct Option {
  llvm::StringLiteral name; ///< As `-mllvm` takes it, without the dash.
  llvm::StringLiteral expects;
  llvm::StringLiteral help;
  bool (*apply)(Settings &, llvm::StringRef value); ///< False if the value is not valid.
};

llvm::ArrayRef<Option> allOptions();

/// Sets one option. The `-dsymkit-` before its name may be left out.
llvm::Error applyOption(Settings &settings, llvm::StringRef name, llvm::StringRef value);

/// Reads `name=value` words, quoted as in a shell.
llvm::Expected<Settings> parseSettings(llvm::StringRef words);

/// One spelling for equal settings, which `parseSettings` reads back.
std::string printSettings(const Settings &settings);

} // namespace dsymkit::plugin
