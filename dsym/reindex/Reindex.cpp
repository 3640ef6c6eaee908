#include "reindex/Reindex.h"

namespace dsymkit {
namespace {

bool isLeftToLldb(const ListedUnit &unit, ScanReport report) {
  return unit.inclusion == ListedUnit::UnlessLldbLoses && report.hidesCallsFromLldb;
}

} // namespace

ListedUnit listLocalUnit(const DebugInfo &info, const Unit &unit) {
  auto kind = unit.isTypeUnit() ? IndexedUnit::LocalType : IndexedUnit::Compile;
  return {{kind, unit.begin.value, 0, {}}, &info, &unit, {}};
}

Reindex::Reindex(const Workers &workers, std::span<const ListedUnit> listed, const Liveness &live,
                 Accelerator accelerator, Bytes strings, std::span<GdbScan> forGdb)
    : scanned(listed.size()) {
  struct Scratch {
    UnitStrings strings;
    EntryCollector collector;
  };
  KeyTable table;
  std::vector<ScanReport> reports(listed.size());
  auto sizeOf = [&](size_t number) { return listed[number].unit->size(); };
  workers.forEachByWeight<Scratch>(listed.size(), sizeOf, [&](size_t number, Scratch &scratch) {
    constexpr size_t bytesPerName = 128;
    const ListedUnit &source = listed[number];
    scratch.strings.reset(source.unit->size() / bytesPerName);
    scratch.collector.reset(source.inclusion == ListedUnit::Never ? Accelerator::None : accelerator,
                            *source.info, scratch.strings);
    withContextOf(source, [&] {
      reports[number] = scanUnit(*source.info, *source.unit, live, scratch.collector,
                                 forGdb.empty() ? nullptr : &forGdb[number]);
    });
    if (isLeftToLldb(source, reports[number]))
      return;
    scanned[number] = {scratch.collector.finish(), scratch.strings.finish(table)};
    if (!source.statesParents)
      for (IndexEntry &entry : scanned[number].collected.entries)
        if (entry.hasIndexedParent())
          entry.parent = IndexEntry::unstatedParent;
  });

  appended = assignNameOffsets(workers, scanned, table, strings);
  listUnits(listed, reports);
}

/// A split type unit follows its skeleton in `listed`, and is listed only along with it.
void Reindex::listUnits(std::span<const ListedUnit> listed, std::span<const ScanReport> reports) {
  uint32_t compileUnits = 0;
  bool isSkeletonListed = false;
  for (auto [source, report, unit] : llvm::zip_equal(listed, reports, scanned)) {
    unitsLeftToLldb += isLeftToLldb(source, report);
    bool isListed = source.inclusion != ListedUnit::Never && !isLeftToLldb(source, report);
    IndexedUnit listing = source.listing;
    if (listing.kind == IndexedUnit::Compile) {
      isSkeletonListed = isListed;
      compileUnits += isListed;
    } else if (listing.kind == IndexedUnit::ForeignType) {
      isListed &= isSkeletonListed;
      listing.skeleton = compileUnits - 1;
    }
    listing.entries = unit.collected.entries;
    listing.names = unit.collected.names;
    if (isListed)
      indexed.push_back(listing);
  }
}

} // namespace dsymkit
