#include "index/QualifiedHashes.h"

#include "dwarf/DieNames.h"

namespace dsymkit {

void QualifiedHashes::reset(const DebugInfo &debugInfo, const PrefixMap *map) {
  prefixMap = map;
  if (std::exchange(info, &debugInfo) == &debugInfo)
    return;
  trees.clear();
  known.reset();
  qualifiers.clear();
}

std::optional<Die> QualifiedHashes::scopeOf(Die die) {
  die = firstDeclarationOf(*info, die);
  const DieTree &tree = trees.try_emplace(die.unit, *die.unit).first->second;
  DieIndex parent = tree[tree.lastBefore(InputOffset(die.values.offset()))].parent;
  if (parent == noDie || tree[parent].parent == noDie)
    return std::nullopt;
  Die scope = die.unit->dieAt(tree[parent].offset);
  return scope.tag() == DW_TAG_module ? std::nullopt : std::optional(scope);
}

Qualifier QualifiedHashes::around(const Die &die) {
  // Outwards to a scope that is known, and back in. A cycle ends as it meets itself.
  llvm::SmallVector<Die, 8> path;
  size_t first = qualifiers.size();
  std::optional<Die> outer = scopeOf(die);
  for (; outer && known.find(outer->values.offset()) == IntegerMap::absent;
       outer = scopeOf(*outer)) {
    known.set(outer->values.offset(), qualifiers.size());
    qualifiers.emplace_back();
    path.push_back(*outer);
  }
  Qualifier qualifier = outer ? qualifiers[known.find(outer->values.offset())] : Qualifier();
  for (size_t step = path.size(); step-- > 0;)
    qualifiers[first + step] = qualifier = inside(path[step], qualifier);
  return qualifier;
}

Qualifier QualifiedHashes::inside(const Die &scope, Qualifier outer) const {
  StringRef name = namesOf(*info, scope).name.text();
  if (name.empty() && scope.tag() == DW_TAG_namespace)
    return outer.inside(anonymousNamespace);
  std::optional<std::string> mapped = prefixMap ? prefixMap->mapText(name) : std::nullopt;
  return outer.inside(mapped ? *mapped : name);
}

} // namespace dsymkit
