#include "emit/Emit.h"

#include "emit/IndexedForms.h"
#include "emit/SharedLineTables.h"
#include "emit/Stretches.h"
#include "index/Tables.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

std::vector<OutputUnit> listUnits(const LinkGraph &link) {
  std::vector<OutputUnit> units;
  for (UnitGraph *graph : link.units)
    if (!graph->pieces.empty() && graph->pieces[0].fate != Fate::Dropped)
      units.emplace_back(*graph);
  return units;
}

bool isDwarf5(const OutputUnit &unit) { return unit.input->encoding.version >= 5; }

/// A stretch cannot know the indexes of its strings. The other units then do without as well, so
/// that all have the same abbreviations.
void chooseStringForms(std::span<OutputUnit> units) {
  if (llvm::all_of(units, [](const OutputUnit &unit) { return unit.stretch.isWholeUnit(); }))
    for (OutputUnit &unit : units)
      unit.indexesStrings = mayIndexStrings(*unit.graph);
}

/// For each unit, its one OutputUnit or all of its stretches.
std::vector<std::span<OutputUnit>> groupByUnit(std::span<OutputUnit> units) {
  std::vector<std::span<OutputUnit>> groups;
  for (OutputUnit &unit : units)
    if (unit.stretch.continuesUnit())
      groups.back() = {groups.back().data(), &unit + 1};
    else
      groups.emplace_back(&unit, 1);
  return groups;
}

} // namespace

std::unique_ptr<EmittedUnits> emitUnits(const Workers &workers, LinkGraph &link,
                                        const Excerpts &excerpts, uint64_t stretchSize,
                                        std::optional<Accelerator> accelerator,
                                        Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Emit units");
  auto emitted = std::make_unique<EmittedUnits>();
  std::vector<OutputUnit> &units = emitted->units = listUnits(link);
  emitted->accelerator = accelerator.value_or(defaultAccelerator(llvm::any_of(units, isDwarf5)));
  splitHugeUnits(workers, stretchSize, units);
  chooseStringForms(units);
  shareLineTables(units, excerpts);
  emitted->macroImports.collect(units);
  SharedAbbreviations abbreviations(workers, units);
  EmitContext context{
      emitted->accelerator,     abbreviations,        excerpts, emitted->stringSlots,
      emitted->lineStringSlots, emitted->macroImports};

  SourceReleaser releaser = releaserFor(units);
  std::atomic<size_t> done = 0;
  std::vector<std::span<OutputUnit>> groups = groupByUnit(units);
  auto weight = [&](size_t i) { return groups[i][0].graph->code.all().size(); };
  workers.forEachByWeight<UnitWriter>(groups.size(), weight, [&](size_t i, UnitWriter &writer) {
    OutputUnit &head = groups[i][0];
    bool isFirstOfSource = i == 0 || groups[i - 1][0].source != head.source;
    llvm::sort(head.graph->exports);
    withContext(head.source->name(), [&] {
      groups[i].size() == 1
          ? writer.write(head, context, isFirstOfSource)
          : writeInStretches(workers, groups[i], writer, context, isFirstOfSource);
    });
    for (const OutputUnit &written : groups[i])
      if (releaser.finished(&written - units.data()))
        for (UnitGraph &sibling : head.graph->siblings)
          sibling.forgetPieces();
    diagnostics.progress("linking units", ++done, groups.size());
  });
  emitted->stringSlots.forgetKeys();
  abbreviations.writeTables(units);
  return emitted;
}

SourceReleaser releaserFor(std::span<const OutputUnit> units) {
  std::vector<const Source *> sources;
  for (const OutputUnit &unit : units)
    sources.push_back(unit.source);
  return SourceReleaser(std::move(sources));
}

} // namespace dsymkit
