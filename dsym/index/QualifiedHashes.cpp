#include "index/QualifiedHashes.h"

#include "dwarf/DieNames.h"

#include "llvm/Support/DJB.h"

namespace dsymkit {

void QualifiedHashes::reset(const DebugInfo &debugInfo) {
  if (std::exchange(info, &debugInfo) == &debugInfo)
    return;
  trees.clear();
  known.reset();
  hashes.clear();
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

uint32_t QualifiedHashes::extend(uint32_t hash, StringRef separator, const Die &die) const {
  StringRef name = namesOf(*info, die).name.text();
  if (name.empty() && die.tag() == DW_TAG_namespace)
    name = anonymousNamespace;
  return name.empty() ? hash : llvm::djbHash(name, llvm::djbHash(separator, hash));
}

uint32_t QualifiedHashes::ofScope(const Die &innermost) {
  // Outwards to a scope that is known, and back in. A cycle ends as it meets itself.
  llvm::SmallVector<Die, 8> path;
  size_t first = hashes.size();
  std::optional<Die> outer = innermost;
  for (; outer && known.find(outer->values.offset()) == IntegerMap::absent;
       outer = scopeOf(*outer)) {
    known.set(outer->values.offset(), hashes.size());
    hashes.push_back(0);
    path.push_back(*outer);
  }
  uint32_t hash = outer ? hashes[known.find(outer->values.offset())] : llvm::djbHash("");
  for (size_t step = path.size(); step-- > 0;) {
    bool isOutermost = !outer && step + 1 == path.size();
    hashes[first + step] = hash = extend(hash, isOutermost ? "" : "::", path[step]);
  }
  return hash;
}

uint32_t QualifiedHashes::ofType(const Die &type) {
  std::optional<Die> scope = scopeOf(type);
  return extend(scope ? ofScope(*scope) : llvm::djbHash(""), "::", type);
}

} // namespace dsymkit
