// Each attribute of a DIE: its form, and whatever its value points to.
#pragma once

#include "contents/ForbiddenPaths.h"
#include "contents/Scopes.h"

#include <unordered_set>

namespace dsymkit::verify {

class ValueChecker {
public:
  ValueChecker(UnitContext &context, PathFinder &paths) : context(context), paths(paths) {}

  /// Checks the attributes of the current DIE, but for its ranges and its sibling.
  void check(const Scope &scope);

private:
  void checkValue(const Value &value, const Scope &scope);
  void checkFileIndex(const Value &value);
  void checkLocationList(const Value &value, const Scope &scope);
  void checkStaticAddress(std::string_view expression);

  UnitContext &context;
  PathFinder &paths;
  std::unordered_set<uint64_t> longLists; // by offset
};

} // namespace dsymkit::verify
