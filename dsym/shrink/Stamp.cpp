#include "shrink/Stamp.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace dsymkit {
namespace {

// The Apple tables end a list with string offset 0, so an empty string comes first. A file
// whose stamp lacks the 2 has no shared units, and gains from being shrunk again.
std::string openingFor(bool hasOnlyBacktraces) {
  return '\0' +
         std::string(hasOnlyBacktraces ? "dsymkit-shrink --only-backtraces " : "dsymkit-shrink 2 ");
}

} // namespace

std::string stampFor(Bytes info, bool hasOnlyBacktraces) {
  constexpr unsigned digits = 16;
  uint64_t hash = llvm::xxh3_64bits(asText(info));
  return openingFor(hasOnlyBacktraces) + llvm::utohexstr(hash, /*LowerCase=*/true, digits) + '\0';
}

bool isShrunk(const DwarfSections &sections, bool wantsOnlyBacktraces) {
  StringRef strings = asText(sections.str.bytes);
  bool hasOnlyBacktraces = strings.starts_with(openingFor(true));
  return (hasOnlyBacktraces || (!wantsOnlyBacktraces && strings.starts_with(openingFor(false)))) &&
         strings.starts_with(stampFor(sections.info.bytes, hasOnlyBacktraces));
}

} // namespace dsymkit
