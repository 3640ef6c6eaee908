#include "contents/ForbiddenPaths.h"

#include <cctype>
#include <unordered_set>

namespace dsymkit::verify {

/// Whether a path can start after this text, as after `(lambda at `, `-DROOT=` or `-I`, but not
/// after `/usr`.
static bool endsBeforePath(std::string_view text) {
  auto isPartOfPath = [](unsigned char c) {
    return std::isalnum(c) || c >= 0x80 ||
           std::string_view("._-+").find(c) != std::string_view::npos;
  };
  size_t wordStart = text.size();
  while (wordStart != 0 && isPartOfPath(text[wordStart - 1]))
    --wordStart;
  bool isFlag =
      text.substr(wordStart).starts_with('-') && (wordStart == 0 || text[wordStart - 1] == ' ');
  return wordStart == text.size() || isFlag;
}

bool PathFinder::holds(std::string_view text, std::string_view prefix) {
  // With a final slash, the prefix still finds the folder itself.
  bool isFolder = prefix.size() > 1 && prefix.ends_with('/');
  prefix.remove_suffix(isFolder);
  for (size_t at = text.find(prefix); at != std::string_view::npos;
       at = text.find(prefix, at + 1)) {
    std::string_view rest = text.substr(at + prefix.size());
    bool endsFolder = rest.empty() || std::string_view("/ \"'=").find(rest[0]) != rest.npos;
    if ((!isFolder || endsFolder) && endsBeforePath(text.substr(0, at)))
      return true;
  }
  return false;
}

void PathFinder::checkSection(std::string_view strings, std::string_view sectionName) {
  for (size_t start = 0; start < strings.size() && !prefixes.empty();) {
    std::string_view text = strings.substr(start, strings.find('\0', start) - start);
    checkString(text, {sectionName, start});
    start += text.size() + 1;
  }
}

void PathFinder::report(std::span<const PathFinder> finders, Findings &findings) {
  std::unordered_set<std::string_view> seen;
  for (const PathFinder &finder : finders)
    for (const Leak &leak : finder.leaks)
      if (seen.insert(leak.text).second)
        findings.addLazily(Check::ForbiddenPath, [&] {
          return Finding{leak.place, concat("this has a path that starts with ", *leak.prefix),
                         leak.text};
        });
}

} // namespace dsymkit::verify
