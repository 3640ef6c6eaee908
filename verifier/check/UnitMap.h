// Matches the units that tables list with those in the debug info.
#pragma once

#include "dwarf/DebugInfo.h"
#include "index/Table.h"

#include <unordered_set>

namespace dsymkit::verify {

/// The units that the tables so far have listed.
using ClaimedUnits = std::unordered_set<const Unit *>;

class UnitMap {
public:
  /// Checks the table's unit lists, and adds its units to `claimed`.
  UnitMap(const Table &table, const DebugInfo &debugInfo, ClaimedUnits &claimed,
          Findings &findings);

  /// The unit of an entry's DIE. Null if the unit is missing or the linker discarded it.
  const Unit *unitOf(const Entry &entry) const;

  /// False if the entry's unit is missing, discarded or unreadable, so that it cannot be judged.
  bool shouldHaveDie(const Entry &entry) const;

  /// The DIE that starts where an entry says, if there is one.
  DieRef dieOf(const Entry &entry) const;

  /// Whether an entry gives an offset in the section, which then decides its unit.
  bool usesSectionOffsets() const {
    return table.kind != TableKind::DebugNames || table.dialect != Dialect::Standard;
  }

  /// The units whose DIEs the table must index.
  std::vector<const Unit *> covered;

private:
  void mapCompileUnits(ClaimedUnits &claimed, Findings &findings);
  void mapLocalTypeUnits(ClaimedUnits &claimed, Findings &findings);
  void mapForeignTypeUnits(ClaimedUnits &claimed, Findings &findings);

  const Table &table;
  const DebugInfo &debugInfo;
  std::vector<const Unit *> compileUnits; // a skeleton, not its split unit
  std::vector<const Unit *> localTypeUnits;
};

/// Reports the units that have names to look up, and that no table lists.
void checkUnitsAreIndexed(const DebugInfo &debugInfo, const ClaimedUnits &claimed,
                          Findings &findings);

} // namespace dsymkit::verify
