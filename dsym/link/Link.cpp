// The stages of a link, in order: select, emit, lay out, index and write.

#include "link/Link.h"

#include "link/Assemble.h"
#include "types/Explain.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

std::vector<Contribution> listContributions(std::span<const Shard> shards) {
  constexpr size_t lengthField = 4; // dsymutil leaves it out of an input unit's size
  std::vector<Contribution> contributions;
  const Source *source = nullptr;
  for (const Shard &shard : llvm::make_filter_range(shards, std::mem_fn(&Shard::isInUnit))) {
    if (std::exchange(source, shard.graph->source) != shard.graph->source)
      contributions.push_back(
          {source->name().str(),
           shard.input().sections->info.size() - lengthField * shard.graph->siblings.size()});
    contributions.back().outputSize += shard.contributions[SectionId::Info].size();
  }
  return contributions;
}

void checkSectionSize(StringRef section, uint64_t size, const EngineOptions &options) {
  if (size >= options.limit.limit)
    options.limit.check(
        size, options.binaryName.empty() ? section : section + " of '" + options.binaryName + "'",
        options.input.keepsOnlyBacktraces ? "" : "--only-backtraces");
}

} // namespace

LinkedUnits linkUnits(const Workers &workers, NextSources nextSources, const EngineOptions &options,
                      Diagnostics &diagnostics) {
  InputOptions input = options.input;
  if (options.reportsOdr || !options.typesToExplain.empty())
    input.duplicateThreshold = UINT64_MAX; // the report names the objects of all the copies
  LinkGraph link = selectDies(workers, nextSources, input, diagnostics);
  std::string typeReport = explainTypes(link, options.typesToExplain, options.reportsOdr);

  auto checkSize = [&](StringRef name, uint64_t size) { checkSectionSize(name, size, options); };
  auto emitted = emitDwarf(workers, link, input, options.accelerator, checkSize, diagnostics);
  for (UnitGraph *unit : link.units)
    llvm::append_range(unit->source->warnings, unit->warnings);
  return {std::move(link), std::move(emitted), std::move(typeReport)};
}

SliceLink::SliceLink(const Workers &workers, const DebugMap &map, const EngineOptions &options,
                     Diagnostics &diagnostics)
    : workers(workers), map(map), options(options), diagnostics(diagnostics),
      objects(std::make_unique<InputObjects>(map, options.input)) {
  units = linkUnits(workers, [&] { return objects->nextBatch(); }, options, diagnostics);
  {
    llvm::TimeTraceScope trace("Lay out");
    layout = std::make_unique<DwarfLayout>(workers, *units.emitted, units.graph);
  }
  checkSectionSize(".debug_str", layout->strings().end(), options);
  index = buildIndex(workers, *units.emitted, *layout);
}

SliceLink::~SliceLink() = default;

LinkedSlice SliceLink::write(FileRegion out) {
  objects->reportWarnings(diagnostics);
  std::vector<Contribution> contributions = listContributions(units.emitted->shards);
  LinkedSlice slice = assembleSlice(workers, {map, *objects, options}, *units.emitted, *layout,
                                    std::move(index), out, diagnostics);
  slice.contributions = std::move(contributions);
  slice.typeReport = std::move(units.typeReport);
  return slice;
}

} // namespace dsymkit
