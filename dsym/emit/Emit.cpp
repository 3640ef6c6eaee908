#include "emit/Emit.h"

#include "emit/SharedLineTables.h"
#include "emit/UnitWriter.h"
#include "index/Tables.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

std::vector<OutputUnit> listUnits(const LinkGraph &link) {
  std::vector<OutputUnit> units;
  for (UnitGraph *graph : link.units) {
    if (graph->pieces.empty() || graph->pieces[0].fate == Fate::Dropped)
      continue;
    OutputUnit &unit = units.emplace_back();
    unit.graph = graph;
    unit.source = graph->source;
    unit.input = graph->input;
  }
  return units;
}

bool isDwarf5(const OutputUnit &unit) { return unit.input->encoding.version >= 5; }

} // namespace

std::unique_ptr<EmittedUnits> emitUnits(const Workers &workers, LinkGraph &link,
                                        const Excerpts &excerpts,
                                        std::optional<Accelerator> accelerator,
                                        Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Emit units");
  auto emitted = std::make_unique<EmittedUnits>();
  std::vector<OutputUnit> &units = emitted->units = listUnits(link);
  emitted->accelerator = accelerator.value_or(defaultAccelerator(llvm::any_of(units, isDwarf5)));
  shareLineTables(units, excerpts);
  emitted->macroImports.collect(units);
  SharedAbbreviations abbreviations(workers, units);
  EmitContext context{
      emitted->accelerator,     abbreviations,        excerpts, emitted->stringSlots,
      emitted->lineStringSlots, emitted->macroImports};

  SourceReleaser releaser = releaserFor(units);
  std::atomic<size_t> done = 0;
  auto weight = [&](size_t i) { return units[i].graph->code.all().size(); };
  workers.forEachByWeight<UnitWriter>(units.size(), weight, [&](size_t i, UnitWriter &writer) {
    bool isFirstOfSource = i == 0 || units[i - 1].source != units[i].source;
    withContext(units[i].source->name(), [&] { writer.write(units[i], context, isFirstOfSource); });
    if (releaser.finished(i))
      for (UnitGraph &sibling : units[i].graph->siblings)
        sibling.forgetPieces();
    diagnostics.progress("linking units", ++done, units.size());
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
