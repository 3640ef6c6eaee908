#include "reindex/Reindex.h"

namespace dsymkit {

ListedUnit listLocalUnit(const DebugInfo &info, const Unit &unit) {
  auto kind = unit.isTypeUnit() ? IndexedUnit::LocalType : IndexedUnit::Compile;
  return {{kind, unit.begin.value, 0, {}}, &info, &unit, {}};
}

Reindex::Reindex(const Workers &workers, std::span<const ListedUnit> listed, const Liveness &live,
                 Accelerator accelerator, Bytes strings)
    : scanned(listed.size()) {
  struct Scratch {
    UnitStrings strings;
    EntryCollector collector;
  };
  KeyTable table;
  auto sizeOf = [&](size_t number) { return listed[number].unit->size(); };
  workers.forEachByWeight<Scratch>(listed.size(), sizeOf, [&](size_t number, Scratch &scratch) {
    constexpr size_t bytesPerName = 128;
    const ListedUnit &source = listed[number];
    scratch.strings.reset(source.unit->size() / bytesPerName);
    scratch.collector.reset(accelerator, *source.info, scratch.strings);
    auto scan = [&] { scanUnit(*source.unit, live, scratch.collector); };
    source.file.empty() ? scan() : withContext(source.file, scan);
    scanned[number] = {scratch.collector.finish(), scratch.strings.finish(table)};
  });

  appended = assignNameOffsets(workers, scanned, table, strings);
  for (auto [source, unit] : llvm::zip(listed, scanned)) {
    indexed.push_back(source.listing);
    indexed.back().entries = unit.collected.entries;
    indexed.back().names = unit.collected.names;
  }
}

} // namespace dsymkit
