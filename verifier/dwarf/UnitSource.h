// Cuts a file's sections into one set of bytes per unit.
//
// Each unit is then read as if it were alone in a file, by a libdwarf session of its own. That
// makes units independent tasks, and avoids libdwarf's linear searches of its list of units.
#pragma once

#include "dwarf/AbbreviationTable.h"
#include "input/Image.h"
#include "support/Findings.h"

namespace dsymkit::verify {

enum class UnitSection : uint8_t { Info, Types, SplitInfo, SplitTypes };

const char *sectionName(UnitSection section);

struct UnitHeader {
  uint16_t version = 0;
  uint8_t type = 0; // DW_UT_*, also before DWARF 5
  uint8_t size = 0;
  FormSizes sizes;
  uint8_t abbreviationsField = 0; // where the next member is stored
  uint64_t abbreviationsOffset = 0;
  uint64_t signature = 0;
  uint64_t typeOffset = 0;

  bool isOfTypeUnit() const;
};

struct UnitSource {
  UnitSection section = UnitSection::Info;
  ByteOrder order = ByteOrder::Little;
  uint64_t offset = 0;
  std::string_view bytes = {};
  UnitHeader header = {};
  std::shared_ptr<const AbbreviationTable> abbreviations = {};
  /// Why the unit cannot be read, or null.
  std::shared_ptr<const Fault> fault = {};

  std::string_view abbreviationSection = {};
  std::string_view strings = {}; // these two end in a terminator, or are empty
  std::string_view lineStrings = {};
  std::string_view stringOffsets = {};
  std::string_view lines = {};
  std::string_view rangeLists = {};
  std::string_view locationLists = {};
  std::string_view locationPairs = {}; // .debug_loc, before DWARF 5

  bool isSplit() const { return section >= UnitSection::SplitInfo; }
  bool isInfo() const { return section == UnitSection::Info || section == UnitSection::SplitInfo; }
};

/// The units of one section, in order. In a .dwp each gets its own part of the other sections.
/// A unit whose length cannot be right takes the rest of the section.
std::vector<UnitSource> findUnitSources(const Image &image, UnitSection section);

} // namespace dsymkit::verify
