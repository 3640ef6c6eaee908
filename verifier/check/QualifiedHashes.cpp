// lldb filters .apple_types by the DJB hash of a type's qualified name, which is spelled `n::T`
// when nested and `::T` at the top level. Clang modules and unnamed scopes are no part of it.
// A Swift type has a second entry, under its mangled name, whose hash is of that name alone.

#include "check/Entries.h"

#include "llvm/Support/DJB.h"
#include <dwarf.h>

#include <cstring>

namespace dsymkit::verify {
namespace {

class ScopeHashes {
public:
  explicit ScopeHashes(bool countsModules) : countsModules(countsModules) {}

  uint32_t hashOfType(DieRef type) {
    return scopeOf(type) ? hashOfScope(type) : extend(llvm::djbHash(""), "::", type);
  }

private:
  /// The scope that qualifies a DIE's name, if any.
  DieRef scopeOf(DieRef die) const {
    DieRef parent = die.firstDeclaration().parent();
    bool isLeftOut = parent.isUnitDie() || (parent->tag == DW_TAG_module && !countsModules);
    return isLeftOut ? DieRef() : parent;
  }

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

  bool countsModules;
  std::unordered_map<const Die *, uint32_t> known;
};

bool isUnderMangledName(const char *entryName, DieNames names) {
  auto isEntryName = [&](const char *name) { return name && std::strcmp(name, entryName) == 0; };
  return entryName && isEntryName(names.linkageName) && !isEntryName(names.name);
}

} // namespace

void checkQualifiedHashes(const Table &table, const Matches &matches, Findings &findings) {
  ScopeHashes hashes(/*countsModules=*/false);
  ScopeHashes hashesWithModules(/*countsModules=*/true);
  for (size_t i = 0; i < table.entries.size(); ++i) {
    const Entry &entry = table.entries[i];
    DieRef die = matches.dies[i];
    if (!die)
      continue;
    const char *name = table.nameOf(entry);
    uint32_t expected =
        isUnderMangledName(name, namesOf(die)) ? llvm::djbHash(name) : hashes.hashOfType(die);
    // dsymutil's parallel linker counts Swift and Clang modules as scopes.
    if (entry.qualifiedHash != expected && entry.qualifiedHash != hashesWithModules.hashOfType(die))
      findings.addLazily(Check::EntryQualifiedHash, [&] {
        return Finding{table.placeOf(entry.offset),
                       concat("the hash of the qualified name is ", Hex{entry.qualifiedHash},
                              ", expected ", Hex{expected}),
                       qualifiedName(die)};
      });
  }
}

} // namespace dsymkit::verify
