#include "dwarf/DebugInfo.h"

namespace dsymkit {

DebugInfo::DebugInfo(const DwarfSections &sections, bool isTypesSection) : data(sections) {
  for (const Section *section : data.all())
    if (section->size() >= UINT32_MAX - 1)
      fail(Twine(section->name) + " is larger than the limit of 4 GiB");

  for (Cursor cursor(data.info); !cursor.atEnd();) {
    Unit &unit = unitList.emplace_back(readUnitHeader(cursor, isTypesSection));
    unit.sections = &data;
    unit.abbreviations = &tables
                              .try_emplace({unit.abbreviationOffset, unit.encoding},
                                           Cursor(data.abbrev, unit.abbreviationOffset),
                                           unit.encoding, allAbbreviations)
                              .first->second;
    readUnitRoot(unit);
  }
}

const Unit &DebugInfo::searchUnit(InputOffset offset) const {
  auto unit = llvm::partition_point(unitList, [&](const Unit &u) { return u.end <= offset; });
  if (unit == unitList.end() || !unit->contains(offset))
    fail("a reference to " + hex(offset.value) + " is outside every unit");
  return *unit;
}

} // namespace dsymkit
