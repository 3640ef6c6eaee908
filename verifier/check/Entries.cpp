#include "check/Entries.h"

#include "check/NameMatch.h"
#include "support/DwarfNames.h"

#include <dwarf.h>

#include <cstring>

namespace dsymkit::verify {
namespace {

bool equal(const char *a, const char *b) { return a == b || (a && b && std::strcmp(a, b) == 0); }

bool isOtherNameOf(const Table &table, const char *candidate, DieNames names) {
  const char *name = names.name;
  // LLVM takes any name that starts with a sign, such as Swift's `+`, for a method and its class.
  if (table.kind == TableKind::AppleObjC)
    return name && (isObjCClassOf(candidate, name) ||
                    ((name[0] == '+' || name[0] == '-') && equal(candidate, name)));
  // gdb respells some names: `long unsigned int` as `unsigned long`, `V<const T>` as `V<T const>`.
  // It also names an unnamed type after its typedef or its linkage name.
  if (table.dialect != Dialect::Standard && (!name || std::strpbrk(name, " <")))
    return true;
  // clang marks an assembler label with a leading 1, and strips that only from the DIE's copy.
  if (candidate[0] == '\1' && equal(candidate + 1, names.linkageName))
    return true;
  return name && (isTemplateStem(candidate, name) || isObjCMethodAlias(candidate, name));
}

/// The names by which `entry` finds `die`. It has no entry if the names differ.
Presence matchNames(const Table &table, const Entry &entry, DieRef die) {
  Presence presence{.hasEntry = true};
  if (const char *text = table.nameOf(entry)) {
    DieNames names = namesOf(die);
    presence.byName = table.kind == TableKind::AppleObjC
                          ? names.name && objCClassOf(names.name) == text
                          : equal(text, names.name);
    presence.byLinkageName = equal(text, names.linkageName);
    if (presence.byName || presence.byLinkageName || isOtherNameOf(table, text, names))
      return presence;
    // LLVM indexes a function's linkage name even when it gives the DIE none.
    presence.hasEntry = presence.byUnrecordedName =
        isFunctionTag(die->tag) && die.firstDeclaration().unit->isLineTablesOnly;
  }
  return presence;
}

void checkTag(const Table &table, const Entry &entry, DieRef die, Findings &findings) {
  bool differs = entry.tag != 0 && entry.tag != die->tag;
  if (differs || !belongsIn(table.kind, die->tag))
    findings.addLazily(Check::EntryTag, [&] {
      return table.describe(entry, concat(differs ? "the entry has " + tagName(entry.tag)
                                                  : "the entry is in the wrong table",
                                          ", but its DIE is ", describeDie(die)));
    });
}

/// The DIEs that lack an entry under some name, by their offset in their unit and that name.
using Orphans = std::map<std::pair<uint64_t, std::string_view>, DieRef>;

Orphans findOrphans(const UnitMap &units, const Matches &matches) {
  Orphans orphans;
  for (const Unit *unit : units.covered) {
    for (const Die &die : unit->dies) {
      if (!die.needsEntry)
        continue;
      DieRef ref{unit, &die};
      DieNames names = namesOf(ref);
      if (names.name && !matches.presenceOf(ref).byName)
        orphans.try_emplace({die.offset, names.name}, ref);
      if (names.linkageName && !matches.presenceOf(ref).byLinkageName)
        orphans.try_emplace({die.offset, names.linkageName}, ref);
    }
  }
  return orphans;
}

/// Says which part of an entry is wrong: its unit, its offset or its name.
void reportStray(const Table &table, const Entry &entry, const UnitMap &units,
                 const Orphans &orphans, Findings &findings) {
  auto orphan = orphans.find({entry.die, table.nameOf(entry) ? table.nameOf(entry) : ""});
  if (orphan != orphans.end())
    table.report(findings, Check::EntryUnit, entry, "the entry names the unit at ",
                 Hex{units.unitOf(entry)->offset}, ", but its DIE is in the unit at ",
                 Hex{orphan->second.unit->offset});
  else if (DieRef die = units.dieOf(entry))
    findings.addLazily(Check::EntryName, [&] {
      return table.describe(entry, "the entry leads to a DIE of another name, " + describeDie(die));
    });
  else
    table.report(findings, Check::EntryDie, entry, "no DIE that can be indexed starts at ",
                 Hex{entry.die + (units.usesSectionOffsets() ? 0 : units.unitOf(entry)->offset)});
}

} // namespace

std::string describeDie(DieRef die) {
  std::string name = qualifiedName(die);
  return concat(tagName(die->tag), name.empty() ? "" : " ", name, " at ", Hex{die.sectionOffset()});
}

bool belongsIn(TableKind kind, uint16_t tag) {
  switch (kind) {
  case TableKind::DebugNames:
    return true;
  case TableKind::AppleNames:
    return !isTypeTag(tag) && tag != DW_TAG_namespace;
  case TableKind::AppleTypes:
    // The format's first list of types had these too, and dsymutil's parallel linker follows it.
    return isTypeTag(tag) || tag == DW_TAG_constant || tag == DW_TAG_namelist;
  case TableKind::AppleNamespaces:
    return tag == DW_TAG_namespace || tag == DW_TAG_imported_declaration;
  case TableKind::AppleObjC:
    return isFunctionTag(tag);
  }
  return false;
}

Matches checkEntries(const Table &table, const UnitMap &units, Findings &findings) {
  Matches matches;
  matches.dies.resize(table.entries.size());
  std::vector<Presence> results(table.entries.size());
  findings.collectInParallel(table.entries.size(), entryBatchSize, [&](size_t i, Findings &found) {
    DieRef die = units.dieOf(table.entries[i]);
    if (die)
      results[i] = matchNames(table, table.entries[i], die);
    if (results[i].hasEntry) {
      matches.dies[i] = die;
      checkTag(table, table.entries[i], die, found);
    }
  });

  std::vector<const Entry *> strays;
  for (size_t i = 0; i < results.size(); ++i) {
    const Entry &entry = table.entries[i];
    matches.entriesWithUnrecordedName += results[i].byUnrecordedName;
    if (matches.dies[i])
      matches.record(matches.dies[i], results[i]);
    else if (units.shouldHaveDie(entry))
      strays.push_back(&entry);
    else if (!entry.isBroken)
      ++matches.entriesWithoutUnit;
  }

  Orphans orphans;
  if (!strays.empty() && !units.usesSectionOffsets())
    orphans = findOrphans(units, matches);
  for (const Entry *entry : strays)
    reportStray(table, *entry, units, orphans, findings);
  return matches;
}

void Matches::record(DieRef die, Presence found) {
  Presence &known =
      presence.try_emplace(die.unit, die.unit->dies.size()).first->second[die.position()];
  known.hasEntry = true;
  known.byName |= found.byName;
  known.byLinkageName |= found.byLinkageName;
}

} // namespace dsymkit::verify
