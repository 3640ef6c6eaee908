// Each entry of .apple_types holds a hash of its type's qualified name: `n::T` for a nested type,
// and `::T` at the top level. A method's scope is that of its declaration, wherever that lies.
#pragma once

#include "dwarf/DebugInfo.h"
#include "dwarf/DieTree.h"
#include "index/NameHash.h"
#include "support/IntegerMap.h"
#include "support/PrefixMap.h"

#include "llvm/Support/DJB.h"

namespace dsymkit {

constexpr StringRef anonymousNamespace = "(anonymous namespace)";

/// The scopes around a DIE, as far as its hash needs them.
struct Qualifier {
  enum State : uint8_t { TopLevel, Nested, Unknown };

  uint32_t hash = llvm::djbHash("");
  State state = TopLevel;

  uint32_t hashOfType(StringRef name) const {
    return name.empty() ? hash : continueHash(llvm::djbHash("::", hash), name);
  }
  /// For the children of a scope that has this name.
  Qualifier inside(StringRef name) const {
    if (state == Unknown)
      return *this;
    return {state == TopLevel ? continueHash(hash, name) : hashOfType(name), Nested};
  }
};

/// Finds the scopes of a DIE that is in a function or has an origin, which a walk down the tree
/// does not see.
class QualifiedHashes {
public:
  /// What is known about an input is kept for as long as it stays the same one.
  void reset(const DebugInfo &info, const PrefixMap *prefixMap);

  Qualifier around(const Die &die);
  /// For the children of `scope`.
  Qualifier inside(const Die &scope, Qualifier outer) const;

private:
  /// Nothing at the top level.
  std::optional<Die> scopeOf(Die die);

  const DebugInfo *info = nullptr;
  /// Null unless paths are mapped. A template's name has the path of a lambda among its arguments.
  const PrefixMap *prefixMap = nullptr;
  std::map<const Unit *, DieTree> trees;
  /// By offset, each scope's position in `qualifiers`.
  IntegerMap known;
  std::vector<Qualifier> qualifiers;
};

} // namespace dsymkit
