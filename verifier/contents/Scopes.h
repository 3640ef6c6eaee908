// The addresses of a unit, its functions, and the blocks and calls in them.
#pragma once

#include "contents/UnitContext.h"

#include <set>

namespace dsymkit::verify {

/// The code that the linker kept of one DIE.
struct Extent {
  std::vector<AddressRange> pieces;
  AddressSet code;
  /// Of a list that is long enough to be remembered, so that sharing it costs nothing.
  bool isRemembered = false;
  bool isOfFunction = false;
};

/// What surrounds a DIE.
struct Scope {
  /// The innermost DIE that has addresses, and its function. Null outside functions.
  std::shared_ptr<Extent> block;
  std::shared_ptr<Extent> function;
  /// In a function that has no code, whose addresses are whatever the linker left.
  bool isDiscarded = false;
};

class ScopeChecker {
public:
  /// A split unit's ranges are its skeleton's, and must be in the facts already.
  explicit ScopeChecker(UnitContext &context) : context(context), code(context.program.code) {}

  /// Checks the current DIE. Returns the scope of its attributes and children, if that is new.
  std::optional<Scope> enter(const Scope &outer);

private:
  Scope enterFunction();
  std::optional<Scope> enterBlock(const Scope &outer);
  void checkCallSite(const Extent &function);
  void checkEntry(const Extent &own, const Extent &function);
  /// Returns whether the compiler marks the function as generated.
  bool checkLines(const Extent &function, DieRef die);
  void checkStatementSequence(const Extent &function, uint64_t offset);

  /// Null if the DIE gives no range, or one that cannot be read.
  std::shared_ptr<Extent> readExtent();
  std::shared_ptr<Extent> readList(const Value &list);
  void addRange(AddressRange range, uint64_t anchor, Extent &extent);
  std::optional<uint64_t> addressIn(uint16_t attribute) const;
  std::optional<AddressRange> firstOutside(const Extent &inner, const AddressSet &outer);

  UnitContext &context;
  const CodeMap &code;
  std::unordered_map<uint64_t, std::shared_ptr<Extent>> longLists; // by offset
  std::set<std::pair<const Extent *, const AddressSet *>> comparedLists;
};

/// Producers share short lists freely. Only a longer one is worth remembering.
constexpr size_t longListSize = 32;

} // namespace dsymkit::verify
