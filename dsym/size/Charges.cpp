#include "size/Charges.h"

#include "size/Entities.h"
#include "size/SourceFiles.h"

namespace dsymkit::sizes {

Charges::Charges(const DebugInfo &info, Accounts &accounts, Report &report)
    : info(info), accounts(accounts), report(report), dies(info, report), isRedundant(dies.size()),
      isInBacktraces(dies.size()), rows(dies.size()) {
  if (report.groupBy == GroupBy::Unit)
    for (const Unit &unit : info.units())
      unitRows.push_back(rowOfUnit(unit, report));
  group();
}

void Charges::group() {
  Entities entities(dies, report);
  std::optional<SourceFiles> files;
  if (report.groupBy == GroupBy::File)
    files.emplace(dies, report);
  // The first unit that defines each instance.
  IntegerMap firstUnits;
  std::vector<uint32_t> counts;

  auto noteDefinition = [&](DieIndex index) {
    Die die = dies.decode(index);
    bool isCode = isFunction(die.tag());
    if (!entities.isDefinition(index, die))
      return;
    uint64_t instance = entities.instanceOf(index);
    uint32_t firstUnit = firstUnits.find(instance);
    if (firstUnit == IntegerMap::absent)
      firstUnits.set(instance, dies[index].unit);
    if (report.groupBy == GroupBy::Entity) {
      counts.resize(report.rows.size());
      Row &row = report.rows[rows[index]];
      counts[rows[index]] += firstUnit == IntegerMap::absent;
      // The slices of a universal file have the same instances.
      row.count = std::max(row.count, counts[rows[index]]);
      ++row.copies;
    }
    if (!isCode)
      isRedundant[index] =
          isRedundant[index] || (firstUnit < dies[index].unit && !die.has(IsDeclaration));
    else if (die.tag() == DW_TAG_subprogram)
      isRedundant[index] =
          die.has(HasLowPc) &&
          isDiscarded(*die.unit, die.unit->address(die.find(DW_AT_low_pc, ValueKind::Address)));
    if (isCode && !isRedundant[index])
      markForBacktraces(index);
  };

  for (DieIndex die = 0; die < dies.size(); ++die) {
    if (report.groupBy == GroupBy::Entity)
      rows[die] = entities.entityOf(die);
    else if (report.groupBy == GroupBy::Namespace)
      rows[die] = entities.namespaceOf(die);
    else if (report.groupBy == GroupBy::File)
      rows[die] = files->fileOf(die);
    else if (report.groupBy == GroupBy::Unit)
      rows[die] = unitRows[dies[die].unit];
    if (dies[die].parent == noDie) {
      isInBacktraces[die] = true;
      continue;
    }
    isRedundant[die] = isRedundant[dies[die].parent];
    if (isFunction(dies[die].tag) || isClassOrEnum(dies[die].tag))
      attempt(accounts.info, [&] { noteDefinition(die); });
  }
}

void Charges::markForBacktraces(DieIndex die) {
  llvm::SmallVector<DieIndex> pending{die};
  while (!pending.empty()) {
    die = pending.pop_back_val();
    if (die == noDie || isInBacktraces[die])
      continue;
    isInBacktraces[die] = true;
    pending.append({dies[die].parent, dies.originOf(dies.decode(die))});
  }
}

void Charges::toUnit(const Unit &unit, const char *kind, uint64_t bytes) {
  addToRow(unitRows.empty() ? report.rowNamed(kind) : unitRows[info.numberOf(unit)], bytes);
}

void chargeDwarf(Accounts &accounts, Report &report) {
  DwarfSections sections;
  std::vector<uint8_t> joined;
  if (!accounts.types.section.empty()) {
    sections.typesStart = accounts.info.section.size();
    for (Bytes part : {accounts.info.section.bytes, accounts.types.section.bytes})
      joined.insert(joined.end(), part.begin(), part.end());
    accounts.info.section.bytes = joined;
    accounts.info.storedSize += std::exchange(accounts.types.storedSize, 0);
  }
  for (Section *section : sections.all())
    for (const Account *account : accounts.all())
      if (StringRef(section->name) == account->section.name)
        section->bytes = account->section.bytes;

  uint64_t damageBefore = report.damageCount;
  Warnings unopened;
  DebugInfo info(sections, /*isTypesSection=*/false, &unopened);
  for (const Warning &warning : unopened)
    report.noteDamage(warning.text());
  Charges charges(info, accounts, report);
  accounts.info.isDamaged |= report.damageCount != damageBefore;

  chargeDies(charges);
  chargeLineTables(charges);
  chargeUnitTables(charges);
  chargeIndexes(charges);
  if (report.groupBy != GroupBy::Section)
    for (const Account *account : accounts.all())
      report.add((account->isDamaged ? "[unreadable in " : "[") + account->name + "]",
                 account->unclaimedSize());
}

} // namespace dsymkit::sizes
