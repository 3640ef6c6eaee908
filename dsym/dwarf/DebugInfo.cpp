#include "dwarf/DebugInfo.h"

namespace dsymkit {

DebugInfo::DebugInfo(const DwarfSections &sections, bool isTypesSection, Warnings *damage)
    : data(sections) {
  for (const Section *section : data.all())
    if (section->size() >= UINT32_MAX - 1)
      fail(Twine(section->name) + " is larger than the limit of 4 GiB");

  for (Cursor cursor(data.info); !cursor.atEnd();) {
    Cursor start = cursor;
    bool isLengthSound = false;
    try {
      uint8_t offsetSize = 0;
      bool isPadding = takeContribution(cursor, offsetSize).atEnd();
      isLengthSound = true;
      if (!isPadding)
        openUnit(start, isTypesSection || start.offset() >= data.typesStart, damage);
    } catch (const Error &error) {
      if (!damage)
        throw;
      damage->emplace_back(WarningId::DamagedUnit, error.what(),
                           "the unit at " + hex(start.offset()) +
                               (isLengthSound ? " is left out" : " and all after it are left out"));
      if (!isLengthSound)
        return;
    }
  }
}

void DebugInfo::openUnit(Cursor contribution, bool isTypesSection, Warnings *damage) {
  Unit unit = readUnitHeader(contribution, isTypesSection);
  unit.sections = &data;
  if (Cursor dies = unit.cursorAt(unit.firstDie); dies.atEnd() || dies.u8() == 0)
    return;
  std::pair key(unit.abbreviationOffset, unit.encoding);
  // Many units may share one damaged table, and each attempt would read it again.
  if (auto failure = unreadableTables.find(key); failure != unreadableTables.end())
    fail(failure->second);
  AbbreviationTable *table = nullptr;
  try {
    unit.abbreviations = table =
        &tables.try_emplace(key, Cursor(data.abbrev, key.first), unit.encoding, store)
             .first->second;
  } catch (const Error &error) {
    unreadableTables[key] = error.what();
    throw;
  }
  if (table->dependsOnValues())
    prepareAbbreviations(unit, *table);
  if (!isUnitType(Tag(unit.root().tag())))
    unit.rejectDie(unit.firstDie, "the first DIE is not a unit");
  Die root = unit.root();
  root.abbreviation->skip(root.values);
  try {
    readUnitRoot(unit);
  } catch (const Error &error) {
    if (!damage)
      throw;
    damage->emplace_back(WarningId::DamagedAttribute, error.what(),
                         "the unit's base address is taken to be 0");
  }
  unitList.push_back(unit);
}

void DebugInfo::prepareAbbreviations(const Unit &unit, AbbreviationTable &table) try {
  for (Cursor cursor = unit.cursorAt(unit.firstDie); !cursor.atEnd();)
    if (uint64_t code = cursor.uleb()) {
      table.prepare(code, cursor, unit.encoding, store);
      unit.abbreviationFor(code, cursor.offset()).skip(cursor);
    }
} catch (const Error &) {
  return; // Whoever reads the unit meets the damage again.
}

const Unit &DebugInfo::searchUnit(InputOffset offset) const {
  auto unit = llvm::partition_point(unitList, [&](const Unit &u) { return u.end <= offset; });
  if (unit == unitList.end() || !unit->contains(offset))
    fail("a reference to " + hex(offset.value) + " is outside every unit");
  return *unit;
}

} // namespace dsymkit
