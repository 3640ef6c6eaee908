#include "check/entries.h"

#include "check/name_match.h"
#include "support/dwarf_names.h"

#include <dwarf.h>

#include <cstring>

namespace dsymkit::verify {
namespace {

bool equal(const char *a, const char *b) { return a == b || (a && b && std::strcmp(a, b) == 0); }

bool isOtherNameOf(const Table &table, const char *candidate, const char *name) {
  if (table.kind == TableKind::AppleObjC)
    return name && isObjCClassOf(candidate, name);
  // gdb respells some names: `long unsigned int` as `unsigned long`, `V<const T>` as `V<T const>`.
  // It also names an unnamed type after its typedef or its linkage name.
  if (table.dialect != Dialect::Standard && (!name || std::strpbrk(name, " <")))
    return true;
  return name && (isTemplateStem(candidate, name) || isObjCMethodAlias(candidate, name));
}

/// The names by which `entry` finds `die`. It has none if it is wrong.
Presence match(const Table &table, const Entry &entry, DieRef die, Findings &findings) {
  auto mismatch = [&](Check check, std::string_view what) {
    findings.addLazily(check, [&] {
      return table.describe(entry, concat(what, ", but its DIE is ", describeDie(die)));
    });
    return Presence();
  };
  Presence presence{.hasEntry = true};
  if (const char *text = table.nameOf(entry)) {
    DieNames names = namesOf(die);
    presence.byName = equal(text, names.name);
    presence.byLinkageName = equal(text, names.linkageName);
    if (!presence.byName && !presence.byLinkageName && !isOtherNameOf(table, text, names.name))
      return mismatch(Check::EntryName, "the entry is under this name");
  }
  if (entry.tag != 0 && entry.tag != die->tag)
    mismatch(Check::EntryTag, concat("the entry has ", tagName(entry.tag)));
  else if (!belongsIn(table.kind, die->tag))
    mismatch(Check::EntryTag, concat("the entry is in ", sectionName(table.kind)));
  return presence;
}

void reportNoDie(const Table &table, const Entry &entry, const UnitMap &units, Findings &findings) {
  if (units.usesSectionOffsets())
    table.report(findings, Check::EntryDie, entry, "no DIE that can be indexed starts at ",
                 Hex{entry.die});
  else
    table.report(findings, Check::EntryDie, entry, "no DIE that can be indexed starts at offset ",
                 Hex{entry.die}, " of the unit at ", Hex{units.unitOf(entry)->offset});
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
    return isTypeTag(tag);
  case TableKind::AppleNamespaces:
    return tag == DW_TAG_namespace || tag == DW_TAG_imported_declaration;
  case TableKind::AppleObjC:
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
  }
  return false;
}

Matches checkEntries(const Table &table, const UnitMap &units, Findings &findings) {
  Matches matches;
  matches.dies.resize(table.entries.size());
  std::vector<Presence> results(table.entries.size());
  auto lacksUnit = [&](const Entry &entry) {
    return table.kind == TableKind::DebugNames && !units.unitOf(entry);
  };
  findings.collectInParallel(table.entries.size(), entryBatchSize, [&](size_t i, Findings &found) {
    const Entry &entry = table.entries[i];
    if (DieRef die = units.dieOf(entry)) {
      results[i] = match(table, entry, die, found);
      if (results[i].hasEntry)
        matches.dies[i] = die;
    } else if (!lacksUnit(entry)) {
      reportNoDie(table, entry, units, found);
    }
  });

  for (size_t i = 0; i < results.size(); ++i) {
    DieRef die = matches.dies[i];
    if (!die) {
      matches.entriesWithoutUnit += !table.entries[i].isBroken && lacksUnit(table.entries[i]);
      continue;
    }
    Presence &presence =
        matches.presence.try_emplace(die.unit, die.unit->dies.size()).first->second[die.position()];
    presence.hasEntry = true;
    presence.byName |= results[i].byName;
    presence.byLinkageName |= results[i].byLinkageName;
  }
  return matches;
}

} // namespace dsymkit::verify
