// Every pass of a link, in order. docs/architecture.md says what each is for.

#include "link/Link.h"

#include "link/Assemble.h"
#include "select/Aliases.h"
#include "select/Cut.h"
#include "select/Elect.h"
#include "select/Explain.h"
#include "select/Methods.h"
#include "select/Scan.h"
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

std::vector<Contribution> listContributions(std::span<const OutputUnit> units) {
  constexpr size_t lengthField = 4; // dsymutil leaves it out of an input unit's size
  std::vector<Contribution> contributions;
  for (auto [number, unit] : llvm::enumerate(units)) {
    if (number == 0 || units[number - 1].source != unit.source)
      contributions.push_back(
          {unit.source->name().str(),
           unit.input->sections->info.size() - lengthField * unit.graph->siblings.size()});
    contributions.back().outputSize += unit.parts[Part::Info].size();
  }
  return contributions;
}

} // namespace

LinkedUnits linkUnits(const Workers &workers, NextSources nextSources, const EngineOptions &options,
                      Diagnostics &diagnostics) {
  InputOptions input = options.input;
  if (options.reportsOdr || !options.typesToExplain.empty())
    input.repeatThreshold = UINT64_MAX; // the report names the objects of all the copies
  LinkGraph link = analyzeSources(workers, nextSources, input, diagnostics);

  separateVariants(workers, findDoubtfulSlots(workers, link), link);
  resolveAliases(link);
  electPieces(workers, link);
  mergeMethods(workers, link);
  setFates(workers, link);
  std::string typeReport = explainTypes(link, options.typesToExplain, options.reportsOdr);

  auto excerpts = std::make_unique<Excerpts>(workers, link);
  auto emitted =
      emitUnits(workers, link, *excerpts, input.stretchSize, options.accelerator, diagnostics);
  for (UnitGraph *unit : link.units)
    llvm::append_range(unit->source->warnings, unit->warnings);
  return {std::move(link), std::move(excerpts), std::move(emitted), std::move(typeReport)};
}

SliceLink::SliceLink(const Workers &workers, const DebugMap &map, const EngineOptions &options,
                     Diagnostics &diagnostics)
    : workers(workers), map(map), options(options), diagnostics(diagnostics),
      objects(std::make_unique<InputObjects>(map, options.input)) {
  units = linkUnits(workers, [&] { return objects->nextBatch(); }, options, diagnostics);
  {
    llvm::TimeTraceScope trace("Lay out");
    layout = std::make_unique<DwarfLayout>(workers, *units.emitted, units.graph.slotLimit);
  }
  index = buildIndex(workers, *units.emitted, *layout);
}

SliceLink::~SliceLink() = default;

LinkedSlice SliceLink::write(FileRegion out) {
  objects->reportWarnings(diagnostics);
  LinkedSlice slice = assembleSlice(workers, {map, *objects, options}, *units.emitted, *layout,
                                    std::move(index), out, diagnostics);
  slice.contributions = listContributions(units.emitted->units);
  slice.typeReport = std::move(units.typeReport);
  return slice;
}

} // namespace dsymkit
