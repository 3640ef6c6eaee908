#pragma once

#include "dwarf/Scan.h"

#include <deque>

namespace dsymkit::verify {

/// Every unit of a program, with those in its .dwo files or its .dwp.
class DebugInfo {
public:
  /// Split DWARF is sought beside each of `paths`: the file's own, and then those of the stripped
  /// programs whose debug file it is.
  DebugInfo(const Image &program, std::span<const std::string> paths, Depth depth);
  DebugInfo(const DebugInfo &) = delete;
  DebugInfo &operator=(const DebugInfo &) = delete;

  std::span<const Unit> infoUnits() const { return info; }
  std::span<const Unit> typesUnits() const { return types; } // DWARF 4's .debug_types
  /// Those two, and then the split units that belong to the program.
  std::span<const Unit *const> allUnits() const { return all; }
  /// The first type unit of a signature in the program itself or in its split files, or null.
  const Unit *typeUnit(uint64_t signature) const;
  /// False if a unit is missing or unreadable, so that the absence of a type proves nothing.
  bool isWhole() const { return hasEveryUnit; }

  /// The unit with a compile unit's DIEs: itself, or a skeleton's split unit, which may be null.
  const Unit *contentsOf(const Unit &unit) const;
  /// Why contentsOf(skeleton) is null.
  std::string whyMissing(const Unit &skeleton) const;

  /// The .dwo files, or the .dwp, that could be read.
  std::vector<const Image *> splitImages() const;

  using TypeUnits = std::map<uint64_t, const Unit *>; // by signature
  /// The type units compiled with a skeleton. Of those in a .dwp, only the copies that were kept.
  const TypeUnits &splitTypeUnits(const Unit &skeleton) const;
  /// Some copy of a split type unit, or null.
  const Unit *anySplitTypeUnit(uint64_t signature) const;

  uint64_t unitCount = 0;
  uint64_t dieCount = 0;

private:
  struct SplitFile {
    std::string dwoPath; // as the skeletons give it. Empty for a .dwp
    std::string path;    // where it was found
    std::string problem;
    std::optional<Image> image;
    std::vector<Unit> info;
    std::vector<Unit> types;
  };

  void loadSplitFiles(const Image &program, std::span<const std::string> paths, Depth depth);
  void registerSplitUnit(const SplitFile &file, const Unit &unit);
  void add(const Unit &unit);

  std::vector<Unit> info;
  std::vector<Unit> types;
  std::vector<const Unit *> all;
  TypeUnits typeUnits;
  bool hasEveryUnit = true;
  std::deque<SplitFile> splitFiles;
  std::map<std::string_view, const SplitFile *> fileOfDwoPath;
  std::unordered_map<uint64_t, const Unit *> splitCompileUnits;
  std::map<std::string_view, TypeUnits> typeUnitsOfDwoPath;
  TypeUnits allSplitTypeUnits;
};

} // namespace dsymkit::verify
