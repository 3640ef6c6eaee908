#include "check/Verify.h"

#include "check/Entries.h"
#include "check/GdbIndex.h"
#include "index/Decode.h"
#include "support/Progress.h"

#include <algorithm>
#include <atomic>

namespace dsymkit::verify {
namespace {

constexpr std::array appleKinds{TableKind::AppleNames, TableKind::AppleTypes,
                                TableKind::AppleNamespaces, TableKind::AppleObjC};

bool has(const Image &image, std::string_view section) { return !image.section(section).empty(); }

void reportLostUnits(const DebugInfo &debugInfo, Findings &findings) {
  for (const Unit *unit : debugInfo.allUnits()) {
    if (const Fault *fault = unit->source.fault.get())
      findings.addLazily(
          fault->check,
          [&] {
            return describeAt(*unit, 0, 0, concat("the unit cannot be read: ", fault->what()));
          },
          /*isInFrames=*/!unit->isTypeUnit);
    else if (!debugInfo.contentsOf(*unit))
      findings.addLazily(
          Check::SplitUnitMissing,
          [&] {
            return Finding{unit->placeOf(0), concat("the unit's entries were not checked: ",
                                                    debugInfo.whyMissing(*unit))};
          },
          // With -fsplit-dwarf-inlining, the skeleton has the inlined calls.
          /*isInFrames=*/unit->dieCount == 1);
  }
}

void reportLimits(const Table &table, Findings &findings) {
  auto notChecked = [&](std::string_view what) {
    findings.noteIndex(table.placeOf(table.offset), what);
  };
  if (table.isDamaged)
    notChecked("completeness was not checked, because not all entries could be decoded");
  if (table.dialect == Dialect::Gdb1)
    notChecked("only the structure was checked: this index by gdb has no DIE offsets");
  else if (table.dialect != Dialect::Standard)
    notChecked("completeness and the choice of parents were not checked: gdb has its own rules");
  if (table.dialect == Dialect::Gdb1 && !table.entries.empty())
    findings.add(Check::ParentMissing, table.placeOf(table.offset), "the index has no parents");
}

Matches checkAgainstDies(const Table &table, const UnitMap &units, Findings &findings) {
  Matches matches = checkEntries(table, units, findings);
  if (table.kind == TableKind::DebugNames)
    checkParents(table, matches, findings);
  if (table.hasQualifiedHashes)
    checkQualifiedHashes(table, matches, findings);
  if (!table.isDamaged && table.dialect == Dialect::Standard)
    checkCompleteness(table, units, matches, findings);
  return matches;
}

void checkAgainstDies(std::span<const Table> tables, const DebugInfo &debugInfo,
                      Findings &findings) {
  ClaimedUnits claimed;
  std::vector<UnitMap> maps;
  for (const Table &table : tables)
    maps.emplace_back(table, debugInfo, claimed, findings);

  std::atomic<uint64_t> entriesWithoutUnit = 0;
  std::atomic<uint64_t> entriesWithUnrecordedName = 0;
  auto check = [&](size_t i, Findings &found) {
    Matches matches = checkAgainstDies(tables[i], maps[i], found);
    entriesWithoutUnit += matches.entriesWithoutUnit;
    entriesWithUnrecordedName += matches.entriesWithUnrecordedName;
  };
  // Parallel loops do not nest, so share out either the tables or each table's entries.
  size_t batchSize = tables.size() <= appleKinds.size() + 1 ? tables.size() : 1;
  findings.collectInParallel(tables.size(), batchSize, check);
  if (entriesWithoutUnit != 0)
    findings.noteIndex({}, "no DIE was checked for ",
                       Counted{entriesWithoutUnit, "entry", "entries"},
                       " of discarded type units or of missing units");
  if (entriesWithUnrecordedName != 0)
    findings.noteIndex({}, "no name was checked for ",
                       Counted{entriesWithUnrecordedName, "entry", "entries"},
                       " in units with line tables only, whose DIEs have no linkage names");

  auto listsItsUnits = [](const Table &table) {
    return table.kind == TableKind::DebugNames && !table.isDamaged;
  };
  if (std::all_of(tables.begin(), tables.end(), listsItsUnits))
    checkUnitsAreIndexed(debugInfo, claimed, findings);
}

Totals totalsOf(std::span<const Table> tables) {
  Totals totals{.indexes = tables.size()};
  for (const Table &table : tables) {
    totals.names += table.names.size();
    totals.entries += table.entries.size();
    for (const Entry &entry : table.entries)
      totals.parents += entry.parentKind != ParentKind::Absent;
  }
  return totals;
}

} // namespace

void reportNoUnits(const Image &image, Findings &findings) {
  if (has(image, ".debug_info.dwo"))
    findings.add(Check::NotChecked, {},
                 "a split DWARF file has no index of its own; it is checked with its program");
  else if (image.isDsym)
    findings.add(Check::NoDebugInfo, {}, dsymEmptyMessage);
  else if (has(image, ".gnu_debuglink"))
    findings.add(Check::NoDebugInfo, {},
                 "the file has no debug info; check its separate debug file");
  else if (image.isMachO && !image.isRelocatable)
    findings.add(Check::NoDebugInfo, {}, dsymMissingMessage);
  else
    findings.add(Check::NoDebugInfo, {}, "the file has no debug info");
}

std::vector<Table> decodeTables(const Image &image, Findings &findings) {
  auto inputOf = [&](TableKind kind) {
    return TableInput{image.section(sectionName(kind)), image.section(".debug_str"),
                      image.byteOrder};
  };
  std::vector<Table> tables = decodeDebugNames(inputOf(TableKind::DebugNames), findings);
  auto isPresent = [&](TableKind kind) { return has(image, sectionName(kind)); };
  // A debugger that finds one Apple table takes an absent one to be empty.
  if (std::any_of(appleKinds.begin(), appleKinds.end(), isPresent)) {
    for (TableKind kind : appleKinds) {
      if (isPresent(kind))
        tables.push_back(decodeAppleTable(kind, inputOf(kind), findings));
      else
        tables.emplace_back().kind = kind;
    }
  }
  return tables;
}

Totals verifyImage(const Image &image, std::span<const std::string> paths, const Settings &settings,
                   Findings &findings) {
  Progress::startStage("decoding indexes");
  std::vector<Table> tables = decodeTables(image, findings);
  Totals totals = totalsOf(tables);
  for (const Table &table : tables)
    reportLimits(table, findings);
  std::optional<GdbIndex> gdbIndex;
  if (has(image, GdbIndex::sectionName))
    gdbIndex = decodeGdbIndex(image.section(GdbIndex::sectionName), findings);
  if (gdbIndex) {
    ++totals.indexes;
    totals.names += gdbIndex->symbols.size();
    for (const GdbIndex::Symbol &symbol : gdbIndex->symbols)
      totals.entries += gdbIndex->lists[symbol.list].size();
  }
  // lldb does not read .gdb_index.
  if (tables.empty() && has(image, ".debug_info"))
    findings.add(Check::NoIndex, {}, "the file has neither .debug_names nor Apple tables");
  if (totals.indexes == 0 && settings.depth == Depth::IndexOnly && has(image, ".debug_info"))
    return {.hasUnits = true};

  Progress::startStage("reading units");
  DebugInfo debugInfo(image, paths, settings.depth);
  totals.units = debugInfo.unitCount;
  totals.dies = debugInfo.dieCount;
  totals.hasUnits = debugInfo.dieCount != 0 || !debugInfo.isWhole();
  reportLostUnits(debugInfo, findings);
  Progress::startStage("checking indexes");
  if (image.sharesDwarf() && totals.indexes != 0)
    findings.noteIndex(
        {}, "no name in an index was checked: some DIEs and strings are in a shared file");
  else if (!tables.empty())
    checkAgainstDies(tables, debugInfo, findings);
  tables = {};

  std::optional<Contents> contents;
  if (settings.depth == Depth::Everything) {
    contents = checkContents(image, debugInfo, settings.policy, findings);
    totals.coverage = contents->coverage;
    totals.hasFunctions = !contents->owners.functionCode.empty();
  }
  if (gdbIndex)
    checkGdbIndex(*gdbIndex, image, debugInfo, contents ? &contents->owners : nullptr, findings);
  return totals;
}

} // namespace dsymkit::verify
