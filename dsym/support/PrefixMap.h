#pragma once

#include "support/Error.h"

#include <optional>
#include <vector>

namespace dsymkit {

/// Replaces the folders that paths start with. It matches whole components, so `/src` is no prefix
/// of `/srcs/a.c`. As in clang, the last rule that matches wins.
class PrefixMap {
public:
  void add(StringRef from, StringRef to);
  /// Takes `OLD=NEW`, and throws for anything else.
  void parse(StringRef rule);
  bool empty() const { return rules.empty(); }

  /// Nothing if no rule matches.
  std::optional<std::string> mapPath(StringRef path) const;
  /// Maps each absolute path inside other text, such as `(lambda at /src/a.cc:1:2)` or `-I/src`.
  std::optional<std::string> mapText(StringRef text) const;

private:
  struct Rule {
    /// Without a slash at the end, and so empty for the root.
    std::string from;
    std::string to;
  };
  /// Appends what replaces the start of `path`, and returns the rest. The prefix must be followed
  /// by a slash, one of `delimiters` or nothing.
  std::optional<StringRef> replace(StringRef path, StringRef delimiters, std::string &out) const;

  std::vector<Rule> rules;
};

} // namespace dsymkit
