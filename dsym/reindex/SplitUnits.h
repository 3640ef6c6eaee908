#pragma once

#include "reindex/Reindex.h"
#include "reindex/SplitFile.h"

namespace dsymkit {

/// Whether the unit's DIEs are in a .dwo or .dwp file.
bool isSplitSkeleton(const Unit &unit);

/// The split units of one program, and the files that hold them.
class SplitUnits {
public:
  /// Reads `package` if it is given, or else a package beside the program, or else .dwo files.
  SplitUnits(const Workers &workers, const DebugInfo &program, const std::string &programPath,
             const std::string &package);

  /// Appends the listing of a skeleton, and those of the type units that debuggers reach through
  /// it.
  void list(const Unit &skeleton, std::vector<ListedUnit> &units);
  /// Whether the units come from one .dwp file.
  bool isPackaged() const { return package.has_value(); }
  /// How many type units no listed skeleton has led to.
  size_t unlistedTypeUnits() const;

private:
  struct Source {
    std::unique_ptr<SplitFile> file;
    /// The type units that are not yet listed. In a package they are grouped by the name of their
    /// .dwo file, because lldb takes a type unit only from the skeleton that has the same.
    std::map<StringRef, std::vector<SplitFile::Member>> types;
  };

  std::string locate(const Unit &skeleton) const;

  std::string programPath;
  std::optional<std::string> package;
  std::map<const Unit *, std::string> paths;
  std::map<std::string, Source> sources;
};

} // namespace dsymkit
