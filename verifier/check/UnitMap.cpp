// Every object that uses a type unit indexes its own copy, and the link keeps only one copy. What
// is left in the other indexes depends on the linker:
//
//   lld        a tombstone in place of the unit's offset
//   GNU ld     the offset of the kept copy, whose layout may differ, or zero
//   llvm-dwp   the signature, which now leads to another object's copy
//
// So entries are checked only against the copy that they were written for.

#include "check/UnitMap.h"

#include <algorithm>

#include <dwarf.h>

namespace dsymkit::verify {

static const Unit *unitStartingAt(std::span<const Unit> units, uint64_t offset) {
  const Unit *unit = findUnit(units, offset);
  return unit && unit->offset == offset ? unit : nullptr;
}

/// Such a unit has been reported, and may have swallowed those after it.
static bool isInUnreadableUnit(std::span<const Unit> units, uint64_t offset) {
  const Unit *unit = findUnit(units, offset);
  return unit && unit->isUnreadable();
}

UnitMap::UnitMap(const Table &table, const DebugInfo &debugInfo, ClaimedUnits &claimed,
                 Findings &findings)
    : table(table), debugInfo(debugInfo) {
  if (table.kind != TableKind::DebugNames) { // an Apple table has no list, and covers all
    for (const Unit &unit : debugInfo.infoUnits())
      covered.push_back(&unit);
    return;
  }
  mapCompileUnits(claimed, findings);
  mapLocalTypeUnits(claimed, findings);
  mapForeignTypeUnits(claimed, findings);
}

void UnitMap::mapCompileUnits(ClaimedUnits &claimed, Findings &findings) {
  Place place = table.placeOf(table.offset);
  for (uint64_t offset : table.compileUnits) {
    const Unit *unit = unitStartingAt(debugInfo.infoUnits(), offset);
    compileUnits.push_back(nullptr);
    if (isInUnreadableUnit(debugInfo.infoUnits(), offset))
      continue;
    if (!unit || unit->isTypeUnit) {
      findings.add(Check::UnitList, place, "the index lists a compile unit at ", Hex{offset},
                   ", where none starts");
    } else if (!claimed.insert(unit).second) {
      findings.add(Check::UnitList, place, "the compile unit at ", Hex{offset},
                   " is listed more than once");
    } else if (const Unit *contents = debugInfo.contentsOf(*unit);
               contents && !contents->isUnreadable()) {
      compileUnits.back() = unit;
      covered.push_back(contents);
    }
  }
}

void UnitMap::mapLocalTypeUnits(ClaimedUnits &claimed, Findings &findings) {
  uint64_t tombstone = UINT64_MAX >> (64 - 8 * table.offsetSize);
  for (uint64_t offset : table.localTypeUnits) {
    const Unit *unit = unitStartingAt(debugInfo.infoUnits(), offset);
    if (!unit || !unit->isTypeUnit)
      unit = unitStartingAt(debugInfo.typesUnits(), offset);
    if (!unit && offset != tombstone && offset != 0 &&
        !isInUnreadableUnit(debugInfo.infoUnits(), offset))
      findings.add(Check::UnitList, table.placeOf(table.offset), "the index lists a type unit at ",
                   Hex{offset}, ", where none starts");
    bool isOurs = unit && claimed.insert(unit).second;
    localTypeUnits.push_back(isOurs ? unit : nullptr);
    if (isOurs)
      covered.push_back(unit);
  }
}

void UnitMap::mapForeignTypeUnits(ClaimedUnits &claimed, Findings &findings) {
  std::unordered_set<uint64_t> listed(table.foreignTypeUnits.begin(), table.foreignTypeUnits.end());
  std::unordered_set<const DebugInfo::TypeUnits *> seen; // with LTO, skeletons share a file
  for (const Unit *skeleton : compileUnits) {
    if (!skeleton || !seen.insert(&debugInfo.splitTypeUnits(*skeleton)).second)
      continue;
    for (auto [signature, unit] : debugInfo.splitTypeUnits(*skeleton))
      if (listed.contains(signature) && claimed.insert(unit).second)
        covered.push_back(unit);
  }

  if (std::count(compileUnits.begin(), compileUnits.end(), nullptr) != 0 || !debugInfo.isWhole())
    return; // the type may be in a file that is missing
  for (uint64_t signature : table.foreignTypeUnits)
    if (!debugInfo.anySplitTypeUnit(signature))
      findings.add(Check::UnitList, table.placeOf(table.offset), "the index lists type unit ",
                   Hex{signature}, ", which is in no split DWARF file");
}

const Unit *UnitMap::unitOf(const Entry &entry) const {
  if (entry.isBroken)
    return nullptr;
  if (table.kind != TableKind::DebugNames)
    return findUnit(debugInfo.infoUnits(), entry.die);
  if (entry.typeUnit < localTypeUnits.size())
    return localTypeUnits[entry.typeUnit];

  const Unit *listed = entry.compileUnit == Entry::none ? nullptr : compileUnits[entry.compileUnit];
  if (entry.typeUnit == Entry::none)
    return listed ? debugInfo.contentsOf(*listed) : nullptr;
  uint64_t signature = table.foreignTypeUnits[entry.typeUnit - localTypeUnits.size()];
  if (entry.compileUnit == Entry::none)
    return debugInfo.anySplitTypeUnit(signature);
  if (!listed)
    return nullptr;
  const DebugInfo::TypeUnits &copies = debugInfo.splitTypeUnits(*listed);
  auto copy = copies.find(signature);
  return copy == copies.end() ? nullptr : copy->second;
}

bool UnitMap::shouldHaveDie(const Entry &entry) const {
  const Unit *unit = unitOf(entry);
  return unit ? !unit->isUnreadable() : table.kind != TableKind::DebugNames;
}

DieRef UnitMap::dieOf(const Entry &entry) const {
  const Unit *unit = unitOf(entry);
  return unit ? findDie(*unit, entry.die - (usesSectionOffsets() ? unit->offset : 0)) : DieRef();
}

/// lldb follows only one reference from an indexed call to its names, but finds them all in a unit
/// that no index lists. So an indexer does right to leave such a unit out.
static bool losesCallsIfIndexed(const Unit &unit) {
  return std::any_of(unit.dies.begin(), unit.dies.end(), [&](const Die &call) {
    if (call.tag != DW_TAG_inlined_subroutine || !call.needsEntry || call.linkageName)
      return false;
    DieRef origin = DieRef{&unit, &call}.origin();
    if (!origin || origin->linkageName || !origin->origin)
      return false;
    DieNames names = namesOf(origin);
    return names.linkageName || (names.name && !origin->name && !call.name);
  });
}

void checkUnitsAreIndexed(const DebugInfo &debugInfo, const ClaimedUnits &claimed,
                          Findings &findings) {
  auto check = [&](std::span<const Unit> units, std::string_view section) {
    for (const Unit &unit : units) {
      const Unit *contents = debugInfo.contentsOf(unit);
      if (claimed.contains(&unit) || !contents || losesCallsIfIndexed(*contents))
        continue;
      if (std::any_of(contents->dies.begin(), contents->dies.end(), [&](const Die &die) {
            return die.needsEntry && namesOf({contents, &die}).name;
          }))
        findings.addLazily(Check::UnitNotIndexed, [&] {
          return Finding{{section, unit.offset}, "no index lists this unit", contents->name()};
        });
    }
  };
  check(debugInfo.infoUnits(), ".debug_info");
  check(debugInfo.typesUnits(), ".debug_types");
}

} // namespace dsymkit::verify
