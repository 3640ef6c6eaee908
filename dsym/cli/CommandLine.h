// The command lines of all the tools: one table of flags, one parser and one --help.
#pragma once

#include "driver/Options.h"

#include <functional>

namespace dsymkit {

struct Flag {
  /// The first four are in the order of Tool. A dsymutil that dsymkit-link wraps gets each flag
  /// that names it, and a flag that names only dsymutil makes dsymkit-link hand the link over.
  enum Taker : uint8_t { Link = 1, Index = 2, Shrink = 4, Size = 8, Dsymutil = 16 };
  /// Gets the flag's value, and throws the bare cause or a WrongValue if that will not do.
  using Action = std::function<void(const std::string &value)>;

  /// Its spellings, without dashes, between commas. Messages and dsymutil get the first.
  StringRef names;
  /// Empty if it takes no value.
  StringRef valueName;
  unsigned takers;
  /// Empty for a flag that only the tests use. --help leaves it out.
  StringRef help;
  Action apply{};
};

/// Says what the value should have been, such as "one of zlib, zstd, none".
struct WrongValue : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Every flag, in the order of --help. Each acts on `options`.
std::vector<Flag> listFlags(Options &options);

/// The whole of a tool's main(). Reads the command line, and returns the exit status of `run`, or
/// reports what it throws.
int runCommand(Tool tool, int argc, const char *const *argv, int (*run)(const Options &options));

} // namespace dsymkit
