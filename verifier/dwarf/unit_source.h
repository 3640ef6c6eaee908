// Cuts a file's sections into one set of bytes per unit.
//
// Each unit is then read by a libdwarf session of its own, as if it were alone in a file. That
// makes units independent tasks, and avoids libdwarf's linear searches of its list of units.
#pragma once

#include "input/image.h"

namespace dsymkit::verify {

enum class UnitSection : uint8_t { Info, Types, SplitInfo, SplitTypes };

const char *sectionName(UnitSection section);

struct UnitSource {
  UnitSection section = UnitSection::Info;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::string_view bytes = {};
  std::string_view abbreviations = {};
  std::string_view strings = {};
  std::string_view stringOffsets = {};
  std::string_view lineStrings = {};
  std::string_view rangeLists = {};
  std::shared_ptr<const std::string> mendedBytes = {}; // see workarounds.h
  std::shared_ptr<const std::string> mendedAbbreviations = {};

  bool isSplit() const { return section >= UnitSection::SplitInfo; }
  bool isInfo() const { return section == UnitSection::Info || section == UnitSection::SplitInfo; }
};

/// The units of one section, in order. In a .dwp each gets its own part of the other sections.
std::vector<UnitSource> findUnitSources(const Image &image, UnitSection section);

} // namespace dsymkit::verify
