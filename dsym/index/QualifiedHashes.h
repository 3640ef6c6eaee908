// Each entry of .apple_types holds a hash of its type's qualified name: `n::T` for a nested type,
// and `::T` at the top level. A method's scope is that of its declaration, wherever that lies.
#pragma once

#include "dwarf/DebugInfo.h"
#include "dwarf/DieTree.h"
#include "support/IntegerMap.h"

namespace dsymkit {

constexpr StringRef anonymousNamespace = "(anonymous namespace)";

class QualifiedHashes {
public:
  /// What is known about an input is kept for as long as it stays the same one.
  void reset(const DebugInfo &info);

  uint32_t ofType(const Die &type);

private:
  /// Nothing at the top level.
  std::optional<Die> scopeOf(Die die);
  uint32_t ofScope(const Die &innermost);
  uint32_t extend(uint32_t hash, StringRef separator, const Die &die) const;

  const DebugInfo *info = nullptr;
  std::map<const Unit *, DieTree> trees;
  /// By offset, each scope's position in `hashes`.
  IntegerMap known;
  std::vector<uint32_t> hashes;
};

} // namespace dsymkit
