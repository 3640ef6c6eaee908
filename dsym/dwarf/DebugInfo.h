#pragma once

#include "dwarf/Unit.h"
#include "support/Warning.h"

#include <map>

namespace dsymkit {

/// All the units of one .debug_info section. Making it reads headers, abbreviations and root DIEs.
class DebugInfo {
public:
  /// `isTypesSection` says that `sections.info` is DWARF 4's .debug_types.
  /// A unit that cannot be opened is an Error, unless there is a list of `damage` to note it in.
  /// Units that are only a header, as Xcode has written them, are passed over.
  explicit DebugInfo(const DwarfSections &sections, bool isTypesSection = false,
                     Warnings *damage = nullptr);
  DebugInfo(const DebugInfo &) = delete;
  DebugInfo &operator=(const DebugInfo &) = delete;

  const DwarfSections &sections() const { return data; }
  std::span<Unit> units() { return unitList; }
  std::span<const Unit> units() const { return unitList; }
  uint32_t numberOf(const Unit &unit) const { return &unit - unitList.data(); }
  const std::deque<Abbreviation> &abbreviations() const { return store.all; }

  /// The unit that holds `offset`, which is most likely `near`.
  const Unit &unitAt(InputOffset offset, const Unit &near) const {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): `near` is one of our own units
    return near.contains(offset) ? near : searchUnit(offset);
  }

private:
  void openUnit(Cursor contribution, bool isTypesSection, Warnings *damage);
  void prepareAbbreviations(const Unit &unit, AbbreviationTable &table);
  const Unit &searchUnit(InputOffset offset) const;

  DwarfSections data;
  AbbreviationStore store;
  std::map<std::pair<uint64_t, Encoding>, AbbreviationTable> tables;
  std::map<std::pair<uint64_t, Encoding>, std::string> unreadableTables;
  std::vector<Unit> unitList;
};

} // namespace dsymkit
