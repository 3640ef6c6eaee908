#include "support/PrefixMap.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace dsymkit {
namespace {

constexpr StringRef delimitersInText = " \t\n\"'=(),:;<>[]";

constexpr StringRef fileScheme = "file://";

/// Whether a path can follow `before`: after a delimiter, a flag such as `-I` or
/// `-working-directory`, the `@` of a response file, or the scheme of a URL.
bool mayPrecedePath(StringRef before) {
  size_t end = before.size();
  while (end > 0 && (llvm::isAlnum(before[end - 1]) || before[end - 1] == '-'))
    --end;
  if (end < before.size() && before[end] != '-')
    return false;
  before = before.take_front(end);
  return before.empty() || delimitersInText.contains(before.back()) || before.back() == '@' ||
         before.ends_with(fileScheme);
}

} // namespace

void PrefixMap::add(StringRef from, StringRef to) {
  rules.push_back({from.rtrim('/').str(), to.str()});
}

void PrefixMap::parse(StringRef rule) {
  auto [from, to] = rule.split('=');
  if (from.empty() || from.size() == rule.size())
    fail("'" + rule + "' is not of the form OLD=NEW");
  add(from, to);
}

std::optional<StringRef> PrefixMap::replace(StringRef path, StringRef delimiters,
                                            std::string &out) const {
  for (const auto &[from, to] : llvm::reverse(rules)) {
    StringRef rest = path;
    if (!rest.consume_front(from))
      continue;
    if (rest.consume_front("/")) {
      // In text, a slash before a delimiter is a division.
      if (from.empty() && !delimiters.empty() && (rest.empty() || delimiters.contains(rest[0])))
        continue;
      out += to.empty() || to.ends_with('/') ? to : to + '/';
      return rest;
    }
    if (!from.empty() && (rest.empty() || delimiters.contains(rest[0]))) {
      out += to.empty() ? "." : to;
      return rest;
    }
  }
  return std::nullopt;
}

std::optional<std::string> PrefixMap::mapPath(StringRef path) const {
  std::string mapped(path.consume_front(fileScheme) ? fileScheme : ""); // as Dart names files
  std::optional<StringRef> rest = replace(path, "", mapped);
  if (!rest)
    return std::nullopt;
  mapped += *rest;
  return mapped.empty() ? "." : mapped;
}

std::optional<std::string> PrefixMap::mapText(StringRef text) const {
  std::string mapped;
  size_t copied = 0;
  for (size_t at = text.find('/'); at != StringRef::npos;
       at = text.find('/', std::max(at + 1, copied))) {
    std::string replacement;
    if (mayPrecedePath(text.take_front(at)))
      if (auto rest = replace(text.drop_front(at), delimitersInText, replacement)) {
        mapped += text.slice(copied, at);
        mapped += replacement;
        copied = text.size() - rest->size();
      }
  }
  return copied == 0 ? std::nullopt : std::optional(mapped + text.drop_front(copied).str());
}

} // namespace dsymkit
