#include "select/Passes.h"

#include "select/Aliases.h"
#include "select/Cut.h"
#include "select/Elect.h"
#include "select/Methods.h"
#include "select/Scan.h"
#include "select/SharedUnits.h"
#include "select/Variants.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// The passes that look at one source alone.
LinkGraph analyzeSources(const Workers &workers, NextSources nextSources,
                         const InputOptions &options, Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Analyze objects");
  LinkGraph link;
  KeyTable slots;
  uint64_t batchWork = 0;
  auto analyze = [&](std::span<Outline> outlines, ForEach forEach) {
    ScanRules rules = scanRulesFor(*outlines[0].graph->source->info, options);
    FileHashes files;
    forEach(outlines.size(), [&](size_t unit) { scanUnit(rules, options, outlines[unit]); });
    markLiveNodes(outlines, forEach);
    // Stretches cost a copy of the pieces, which only a large share of the work repays.
    bool isLarge = outlines[0].graph->source->expectedWork() * 8 >= batchWork;
    uint64_t stretchSize = isLarge ? 2 * options.stretchSize : UINT32_MAX;
    forEach(outlines.size(), [&](size_t unit) {
      cutIntoPieces(outlines[unit], stretchSize, files, slots, forEach);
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
  separateVariants(workers, findDoubtfulSlots(workers, link), link);
  resolveAliases(link);
  // Pieces with one slot are interchangeable.
  electPieces(workers, link);
  mergeMethods(workers, options, link);
  if (options.makesSharedUnits)
    placeInSharedUnits(workers, link);
  // Each slot has one winner, and one place in the output.
  setFates(workers, link);
  return link;
}

} // namespace dsymkit
