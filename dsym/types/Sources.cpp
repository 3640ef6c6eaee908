#include "types/Sources.h"

#include "types/Duplicates.h"

namespace dsymkit {
namespace {

void warnOfLoss(Source &source, const Error &error) {
  StringRef loss =
      source.isModule ? "the module's types are missing" : "its debug info is left out";
  source.warnings.emplace_back(idOf(error, WarningId::UnreadableObject), error.what(), loss);
}

void load(Source &source, const InputOptions &options, std::vector<UnitGraph> &units) {
  try {
    source.load();
  } catch (const Error &error) {
    warnOfLoss(source, error);
    source.info.reset();
  }
  if (!source.info)
    return;
  units.resize(source.info->units().size());
  for (auto [graph, unit] : llvm::zip(units, source.info->units())) {
    graph.source = &source;
    graph.input = &unit;
    graph.siblings = units;
    graph.policy = policyFor(source, options);
    graph.family =
        options.sharesTypes && graph.policy.keepsData ? familyOf(unit) : Family::Unshared;
  }
}

} // namespace

void loadAddresses(Source &source) try { source.loadAddresses(); } catch (const Error &error) {
  warnOfLoss(source, error);
}

void addSources(const Workers &workers, std::span<Source *const> batch, const InputOptions &options,
                AnalyzeSource analyze, LinkGraph &link, Diagnostics &diagnostics) {
  for (size_t i = 0; i < batch.size(); ++i)
    link.sources.emplace_front();
  DuplicateFilter duplicates(options.duplicateThreshold);
  // Keep link order among sources of similar size, so that the first copy of a type is usually seen
  // first.
  auto weight = [&](size_t i) { return std::bit_width(batch[i]->expectedWork()); };
  std::atomic<size_t> done = 0;
  workers.forEachByWeight<std::vector<Outline>>(
      batch.size(), weight, [&](size_t i, std::vector<Outline> &outlines) {
        std::vector<UnitGraph> &units = link.sources[i];
        load(*batch[i], options, units);
        if (!units.empty())
          analyze(units, outlines);
        if (units.size() == 1 && batch.size() > 1)
          duplicates.dropDuplicates(outlines.front(), i);
        batch[i]->release();
        diagnostics.progress("reading objects", ++done, batch.size());
      });
}

void numberUnits(LinkGraph &link) {
  for (std::vector<UnitGraph> &source : link.sources)
    for (UnitGraph &unit : source) {
      unit.number = link.units.size();
      link.units.push_back(&unit);
    }
}

void forEachUnit(const Workers &workers, const LinkGraph &link,
                 llvm::function_ref<void(UnitGraph &)> work) {
  workers.forEach(link.units.size(), [&](size_t unit) { work(*link.units[unit]); });
}

void forEachUnitReleasing(const Workers &workers, std::span<UnitGraph *const> units,
                          llvm::function_ref<void(UnitGraph &)> work) {
  std::vector<const Source *> sources;
  for (const UnitGraph *unit : units)
    sources.push_back(unit->source);
  SourceReleaser releaser(std::move(sources));
  workers.forEach(units.size(), [&](size_t i) {
    work(*units[i]);
    releaser.finished(i);
  });
}

SourceReleaser::SourceReleaser(std::vector<const Source *> sourceOfEach)
    : sources(std::move(sourceOfEach)), firstOfSource(sources.size()), progress(sources.size()) {
  for (size_t i = 0; i < sources.size(); ++i) {
    firstOfSource[i] = i > 0 && sources[i - 1] == sources[i] ? firstOfSource[i - 1] : i;
    ++progress[firstOfSource[i]].units;
  }
  constexpr size_t bytesPerRelease = 2 << 20, mostReleases = 16;
  for (auto [source, ofSource] : llvm::zip(sources, progress))
    if (ofSource.units != 0) {
      size_t releases = source->info->sections().size() / bytesPerRelease;
      ofSource.unitsPerRelease =
          llvm::divideCeil(ofSource.units, std::clamp<size_t>(releases, 1, mostReleases));
    }
}

bool SourceReleaser::finished(size_t number) {
  Progress &ofSource = progress[firstOfSource[number]];
  size_t left = ofSource.units - ++ofSource.done;
  if (left % ofSource.unitsPerRelease == 0)
    sources[number]->release();
  return left == 0;
}

} // namespace dsymkit
