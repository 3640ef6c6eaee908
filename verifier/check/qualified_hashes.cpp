// lldb filters .apple_types by the DJB hash of a type's qualified name, which is spelled `n::T`
// when nested and `::T` at the top level. Clang modules and unnamed scopes are no part of it.

#include "check/entries.h"

#include <dwarf.h>
#include <llvm/Support/DJB.h>

namespace dsymkit::verify {
namespace {

/// The scope that qualifies a DIE's name, if any.
DieRef scopeOf(DieRef die) {
  DieRef parent = die.firstDeclaration().parent();
  return parent.isUnitDie() || parent->tag == DW_TAG_module ? DieRef() : parent;
}

class ScopeHashes {
public:
  uint32_t hashOfType(DieRef type) {
    return scopeOf(type) ? hashOfScope(type) : extend(llvm::djbHash(""), "::", type);
  }

private:
  static uint32_t extend(uint32_t hash, llvm::StringRef separator, DieRef die) {
    const char *name = namesOf(die).name;
    return name ? llvm::djbHash(name, llvm::djbHash(separator, hash)) : hash;
  }

  /// Each scope is hashed once, so that deep nesting costs linear time.
  uint32_t hashOfScope(DieRef innermost) {
    std::vector<DieRef> pending;
    for (DieRef at = innermost; at && known.emplace(at.die, 0).second; at = scopeOf(at))
      pending.push_back(at);
    for (; !pending.empty(); pending.pop_back()) {
      DieRef die = pending.back();
      DieRef outer = scopeOf(die);
      known[die.die] =
          outer ? extend(known[outer.die], "::", die) : extend(llvm::djbHash(""), "", die);
    }
    return known[innermost.die];
  }

  std::unordered_map<const Die *, uint32_t> known;
};

} // namespace

void checkQualifiedHashes(const Table &table, const Matches &matches, Findings &findings) {
  ScopeHashes hashes;
  for (size_t i = 0; i < table.entries.size(); ++i) {
    const Entry &entry = table.entries[i];
    DieRef die = matches.dies[i];
    if (!die)
      continue;
    if (uint32_t expected = hashes.hashOfType(die); entry.qualifiedHash != expected)
      findings.addLazily(Check::EntryQualifiedHash, [&] {
        return Finding{table.placeOf(entry.offset),
                       concat("the hash of the qualified name is ", Hex{entry.qualifiedHash},
                              ", expected ", Hex{expected}),
                       qualifiedName(die)};
      });
  }
}

} // namespace dsymkit::verify
