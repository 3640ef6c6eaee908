// For an entry whose DIE has the parent P in the tree, DW_IDX_parent is right when it is:
//
//   a reference    to any entry of P, in the same unit
//   flag_present   and P is the unit, or has no entry in this index
//   absent         always, though lldb must then read the DIE to learn its scope
//
// P is the immediate parent. Producers neither follow DW_AT_specification nor skip a block.

#include "check/Entries.h"

namespace dsymkit::verify {
namespace {

bool inSameUnit(const Table &table, const Entry &a, const Entry &b) {
  // Copies of a foreign type unit differ by the compile unit that they came with.
  return a.typeUnit == b.typeUnit &&
         (a.typeUnit < table.localTypeUnits.size() || a.compileUnit == b.compileUnit);
}

class ParentChecker {
public:
  ParentChecker(const Table &table, const Matches &matches, size_t position, Findings &findings)
      : table(table), matches(matches), entry(table.entries[position]), die(matches.dies[position]),
        findings(findings) {}

  void check() const {
    if (entry.parentKind == ParentKind::Entry)
      return checkReference();
    if (!die || table.dialect != Dialect::Standard)
      return;
    DieRef parent = die.parent();
    if (entry.parentKind == ParentKind::NotIndexed && !parent.isUnitDie() &&
        matches.presenceOf(parent).hasEntry)
      report(Check::ParentFlag, [] { return "marked as not indexed"; });
    // Producers leave it out below a declaration, whose definition is in another unit.
    // And in a split type unit, where lldb takes a parent to rule out types that match.
    bool isInSplitTypeUnit = die.unit->isTypeUnit && die.unit->source.isSplit();
    if (entry.parentKind == ParentKind::Absent && !parent->isDeclaration && !isInSplitTypeUnit)
      report(Check::ParentMissing, [] { return "not recorded"; });
  }

private:
  void checkReference() const {
    const Entry &parent = table.entries[entry.parent];
    auto describeFound = [&] {
      DieRef found = matches.dies[entry.parent];
      const char *name = table.nameOf(parent) ? table.nameOf(parent) : "a nameless entry";
      return concat(found ? describeDie(found) : name, " (entry ", Hex{parent.offset}, ")");
    };
    if (entry.isBroken || parent.isBroken || table.dialect != Dialect::Standard)
      return;
    if (!inSameUnit(table, entry, parent))
      report(Check::ParentUnit, [&] { return describeFound() + " in another unit"; });
    else if (die && parent.die != die.parent()->offset)
      report(Check::ParentDie, describeFound);
  }

  template <typename Describe> void report(Check check, const Describe &describeFound) const {
    findings.addLazily(check, [&] {
      Finding finding = table.describe(entry, "");
      finding.parentFound = describeFound();
      finding.message = concat("the parent is ", finding.parentFound);
      if (die) {
        finding.name = qualifiedName(die);
        finding.parentExpected = describeDie(die.parent());
        finding.message += concat(", expected ", finding.parentExpected);
      }
      return finding;
    });
  }

  const Table &table;
  const Matches &matches;
  const Entry &entry;
  DieRef die;
  Findings &findings;
};

} // namespace

void checkParents(const Table &table, const Matches &matches, Findings &findings) {
  findings.collectInParallel(table.entries.size(), entryBatchSize, [&](size_t i, Findings &found) {
    ParentChecker(table, matches, i, found).check();
  });
}

} // namespace dsymkit::verify
