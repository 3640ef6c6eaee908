#include "check/Entries.h"

#include "check/NameMatch.h"
#include "support/DwarfNames.h"

namespace dsymkit::verify {

static void checkDie(const Table &table, DieRef die, Presence presence, Findings &findings) {
  if (presence.byName && (presence.byLinkageName || !isFunctionTag(die->tag)))
    return;
  // Swift gives each use of a generic type a nameless DIE. The name leads to their one definition.
  if (DieRef origin = die.origin();
      origin && isTypeTag(die->tag) && !die->name && origin->needsEntry)
    return;
  DieNames names = namesOf(die);
  if (!names.name)
    return;
  auto report = [&](std::string_view name) {
    findings.addLazily(Check::EntryMissing, [&] {
      return Finding{table.placeOf(table.offset),
                     concat("the ", tagName(die->tag), " at ", Hex{die.sectionOffset()},
                            " has no entry under '", name, "'"),
                     qualifiedName(die)};
    });
  };
  if (table.kind == TableKind::AppleObjC) {
    if (std::string_view owner = objCClassOf(names.name); !owner.empty() && !presence.byName)
      report(owner);
  } else if (!presence.byName) {
    report(names.name);
  } else if (names.linkageName) {
    report(names.linkageName);
  }
}

void checkCompleteness(const Table &table, const UnitMap &units, const Matches &matches,
                       Findings &findings) {
  size_t batchSize = units.covered.size() / 64 + 1;
  findings.collectInParallel(units.covered.size(), batchSize, [&](size_t i, Findings &found) {
    const Unit *unit = units.covered[i];
    for (const Die &die : unit->dies)
      if (die.needsEntry && belongsIn(table.kind, die.tag))
        checkDie(table, {unit, &die}, matches.presenceOf({unit, &die}), found);
  });
}

} // namespace dsymkit::verify
