#pragma once

#include "cli/LinkOptions.h"

namespace dsymkit {

struct LinkFlag {
  enum Audience : uint8_t { Both, Ours };

  /// Its spellings, without dashes, between commas. dsymutil gets the first.
  StringRef names;
  /// Empty if it takes no value.
  StringRef valueName;
  /// Whether a wrapped dsymutil gets it too.
  Audience audience;
  /// Empty for a flag that only the tests use. --help leaves it out.
  StringRef help;
  /// Throws the bare cause if the value is wrong.
  void (*apply)(LinkOptions &options, const std::string &value);
};

std::span<const LinkFlag> linkFlags();

} // namespace dsymkit
