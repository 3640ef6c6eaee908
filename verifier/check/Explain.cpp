#include "check/Explain.h"

#include "check/Entries.h"
#include "check/Verify.h"
#include "support/DwarfNames.h"

namespace dsymkit::verify {
namespace {

bool isEntryOf(std::string_view name, const Table &table, const UnitMap &units,
               const Entry &entry) {
  const char *text = table.nameOf(entry);
  if (!text || !name.ends_with(text))
    return false;
  DieRef die = units.dieOf(entry);
  return name == text || (die && qualifiedName(die) == name);
}

std::string describeEntry(const Table &table, const UnitMap &units, const Entry &entry) {
  std::string place = concat(sectionName(table.kind), "+", Hex{entry.offset}, ": ");
  if (DieRef die = units.dieOf(entry))
    return concat(place, describeDie(die), " in the unit at ", Hex{die.unit->offset});
  return concat(place, entry.tag ? tagName(entry.tag) + " " : "",
                table.nameOf(entry) ? table.nameOf(entry) : "(nameless)",
                ", whose DIE was not found");
}

std::string_view describeChainEnd(ParentKind kind) {
  switch (kind) {
  case ParentKind::NotIndexed:
    return "the unit, or a DIE that is not indexed";
  case ParentKind::Broken:
    return "invalid: out of range, at no entry, or in a cycle";
  case ParentKind::Offset:
    return "a name, not an entry";
  default:
    return "not recorded";
  }
}

} // namespace

std::vector<std::string> explainName(const Image &image, const std::string &path,
                                     std::string_view name) {
  Findings ignored(0);
  std::vector<Table> tables = decodeTables(image, ignored);
  if (tables.empty())
    return {};
  DebugInfo debugInfo(image, {&path, 1}, Depth::IndexOnly);
  ClaimedUnits claimed;
  std::vector<std::string> lines;
  for (const Table &table : tables) {
    UnitMap units(table, debugInfo, claimed, ignored);
    for (const Entry &entry : table.entries) {
      if (!isEntryOf(name, table, units, entry))
        continue;
      lines.push_back(describeEntry(table, units, entry));
      const Entry *at = &entry;
      while (at->parentKind == ParentKind::Entry) {
        at = &table.entries[at->parent];
        lines.push_back("  parent: " + describeEntry(table, units, *at));
      }
      if (table.kind == TableKind::DebugNames)
        lines.push_back(concat("  parent: ", describeChainEnd(at->parentKind)));
    }
  }
  return lines;
}

} // namespace dsymkit::verify
