#include "types/Passes.h"

#include "live/Scan.h"
#include "types/Cut.h"
#include "types/Leaders.h"
#include "types/SharedUnits.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// Then one unit's outline at a time is enough. In an object, a live unit keeps the others' roots.
bool hasIndependentUnits(const Source &source, Policy policy) {
  return policy.keepsUnitsWithoutCode &&
         llvm::none_of(source.info->abbreviations(),
                       [](const auto &each) { return each.has(MayLeaveUnit); });
}

/// The passes that look at one source alone.
LinkGraph analyzeSources(const Workers &workers, NextSources nextSources,
                         const InputOptions &options, Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Analyze objects");
  LinkGraph link;
  KeyTable slots;
  uint64_t batchWork = 0;
  auto forEach = [&](size_t count, auto work) { workers.forEach(count, work); };
  auto analyze = [&](std::span<UnitGraph> units, std::vector<Outline> &outlines) {
    Source &source = *units[0].source;
    ScanRules rules = scanRulesFor(*source.info, units[0].policy);
    FileHashes files;
    // Shards cost a copy of the pieces, which only a large share of the work repays.
    bool isLarge = source.expectedWork() * 8 >= batchWork;
    uint64_t shardSize = isLarge ? 2 * options.shardSize : UINT32_MAX;

    bool areIndependent = hasIndependentUnits(source, units[0].policy);
    // Matching a large object's symbols takes about as long as the scan, which does not need them.
    size_t tasksBesideScan = isLarge && !areIndependent;
    if (tasksBesideScan == 0)
      loadAddresses(source);

    auto analyzeTogether = [&](std::span<UnitGraph> group, std::vector<Outline> &outlines) {
      outlines.resize(group.size());
      workers.forEach(tasksBesideScan + group.size(), [&](size_t task) {
        if (task < tasksBesideScan)
          return loadAddresses(source);
        size_t unit = task - tasksBesideScan;
        outlines[unit].graph = &group[unit];
        outlines[unit].hasSiblings = group.size() > 1;
        scanUnit(rules, options, outlines[unit]);
      });
      markLiveNodes(outlines, shardSize, forEach);
      workers.forEach(group.size(), [&](size_t unit) {
        cutIntoPieces(outlines[unit], shardSize, files, slots, forEach);
      });
    };
    if (!areIndependent)
      return analyzeTogether(units, outlines);
    SourceReleaser releaser(std::vector<const Source *>(units.size(), &source));
    workers.forEachWith<std::vector<Outline>>(units.size(), [&](size_t unit, auto &ownOutlines) {
      analyzeTogether(units.subspan(unit, 1), ownOutlines);
      releaser.finished(unit);
    });
  };
  for (std::vector<Source *> batch; !(batch = nextSources()).empty();) {
    batchWork = 0;
    for (const Source *source : batch)
      batchWork += source->expectedWork();
    addSources(workers, batch, options, analyze, link, diagnostics);
  }
  numberUnits(link);
  link.slotLimit = slots.slotLimit();
  return link;
}

} // namespace

LinkGraph selectDies(const Workers &workers, NextSources nextSources, const InputOptions &options,
                     Diagnostics &diagnostics) {
  LinkGraph link = analyzeSources(workers, nextSources, options, diagnostics);
  if (options.makesSharedUnits)
    pinSpecifications(workers, link);
  // Pieces with one key have one slot.
  separateVariants(workers, findAffectedSlots(workers, link), link);
  resolveAliases(link);
  // Pieces with one slot are interchangeable.
  chooseLeaders(workers, link);
  mergeMethods(workers, options, link);
  if (options.makesSharedUnits)
    placeInSharedUnits(workers, options.importsSharedUnits, link);
  // Each slot has one leader, and one place in the output.
  setDispositions(workers, link);
  return link;
}

} // namespace dsymkit
