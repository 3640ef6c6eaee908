#include "contents/ForbiddenPaths.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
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
    bool endsFolder = rest.empty() || std::string_view("/ \"'=<,:;)").find(rest[0]) != rest.npos;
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

/// A path as it is, and as XML, YAML's single quotes and clang's command lines have it.
static std::array<std::string, 4> spellingsOf(const std::string &path) {
  std::string xml;
  llvm::raw_string_ostream stream(xml);
  llvm::printHTMLEscaped(path, stream);
  return {path, xml, llvm::join(llvm::split(path, '\''), "''"),
          llvm::join(llvm::split(path, ' '), "\\ ")};
}

/// Takes each run of printable bytes for a string.
void PathFinder::checkBytes(std::string_view bytes, std::string_view part) {
  constexpr size_t maxShownSize = 1000;
  auto isControl = [](unsigned char byte) { return byte < ' '; };
  bool isBinary = bytes.find('\0') != std::string_view::npos;
  for (const std::string &prefix : prefixes) {
    auto spellings = spellingsOf(prefix);
    for (const auto *start = bytes.begin(); start != bytes.end();) {
      const auto *end = std::find_if(start, bytes.end(), isControl);
      std::string_view text(start, end);
      start = std::find_if_not(end, bytes.end(), isControl);
      // A binary format may put a string's length before it, which can look like a letter.
      bool mayHaveLength = isBinary && text.size() > 1 && text.front() != '.';
      if (std::ranges::any_of(spellings, [&](const std::string &spelling) {
            return holds(text, spelling) || (mayHaveLength && holds(text.substr(1), spelling));
          }))
        leaks.push_back(
            {llvm::StringRef(text).trim().take_front(maxShownSize).str(), {}, &prefix, part});
    }
  }
}

void PathFinder::checkImage(const Image &image) {
  for (std::string_view name : {".debug_str", ".debug_str.dwo", ".debug_line_str"})
    checkSection(image.section(name), name);
  for (std::string_view name : {".debug_macinfo", ".debug_macinfo.dwo", ".debug_macro",
                                ".debug_macro.dwo", ".debug_sup", ".gnu_debugaltlink"})
    checkBytes(image.section(name), name);
  for (auto [name, bytes] : image.otherParts)
    checkBytes(bytes, name);
}

void PathFinder::checkResource(std::string_view bytes) { checkBytes(bytes, {}); }

void PathFinder::report(std::span<const PathFinder> finders, Findings &findings) {
  std::unordered_set<std::string_view> seen;
  for (const PathFinder &finder : finders)
    for (const Leak &leak : finder.leaks)
      if (seen.insert(leak.text).second)
        findings.addLazily(Check::ForbiddenPath, [&] {
          return Finding{leak.place,
                         concat("this has a path that starts with ", *leak.prefix,
                                leak.part.empty() ? "" : ", in ", leak.part),
                         leak.text};
        });
}

} // namespace dsymkit::verify
