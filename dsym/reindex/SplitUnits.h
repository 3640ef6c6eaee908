// A .dwo file holds the DIEs of one object, and a .dwp package those of many. Their addresses stay
// in the program, which has a skeleton unit with the same id for each split unit.
#pragma once

#include "reindex/Reindex.h"

namespace dsymkit {

/// Whether the unit's DIEs are in a .dwo or .dwp file.
bool isSplitSkeleton(const Unit &unit);

/// The split units of one program, and the files that hold them.
class SplitUnits {
public:
  /// Reads `package` if it is given, or else a package beside the program, or else .dwo files.
  SplitUnits(const Workers &workers, const DebugInfo &program, const std::string &programPath,
             const std::string &package);
  ~SplitUnits();

  /// Appends the listing of a skeleton, and those of the type units that debuggers reach through
  /// it.
  void list(const Unit &skeleton, std::vector<ListedUnit> &units);
  /// Whether the units come from one .dwp file.
  bool isPackaged() const { return package.has_value(); }
  /// How many type units no listed skeleton has led to.
  size_t unlistedTypeUnits() const;

private:
  class File;

  std::string locate(const Unit &skeleton) const;

  std::string programPath;
  std::optional<std::string> package;
  std::map<const Unit *, std::string> paths;
  std::map<std::string, std::unique_ptr<File>> files;
};

} // namespace dsymkit
