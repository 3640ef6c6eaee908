#include "types/Passes.h"

#include "live/Scan.h"
#include "types/Cut.h"
#include "types/Duplicates.h"
#include "types/Leaders.h"
#include "types/SharedUnits.h"

#include "llvm/Support/TimeProfiler.h"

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
  // The compiler has shared the types of such a file. gdb 13 also aborts there, at a reference
  // between units.
  bool hasTypeUnits = llvm::any_of(source.info->units(), [](const Unit &unit) {
    return unit.isTypeUnit() || unit.abbreviations->namesTypeUnits();
  });
  units.resize(source.info->units().size());
  for (auto [graph, unit] : llvm::zip(units, source.info->units())) {
    graph.source = &source;
    graph.input = &unit;
    graph.siblings = units;
    graph.policy = policyFor(source, options);
    graph.family = options.sharesTypes && graph.policy.keepsData && !hasTypeUnits
                       ? familyOf(unit)
                       : Family::Unshared;
  }
}

void loadAddresses(Source &source) try { source.loadAddresses(); } catch (const Error &error) {
  warnOfLoss(source, error);
}

/// The passes that look at one source alone. They run back to back, while its pages are in cache.
/// Threads that run out of sources join the loops inside a large one, such as LTO makes.
class Analysis {
public:
  /// Shards cost a copy of the pieces, which only a source that `isLarge` among the others repays.
  Analysis(const Workers &workers, const InputOptions &options, KeyTable &slots,
           std::span<UnitGraph> units, bool isLarge)
      : workers(workers), options(options), slots(slots), units(units), source(*units[0].source),
        rules(scanRulesFor(*source.info, units[0].policy)), isLarge(isLarge) {}

  /// `outlines` is the worker's, to reuse. A source's only unit leaves its outline there.
  void run(std::vector<Outline> &outlines) {
    if (!hasIndependentUnits())
      return analyze(units, outlines, /*loadsAddresses=*/true);
    loadAddresses(source);
    SourceReleaser releaser(std::vector<const Source *>(units.size(), &source));
    workers.forEachWith<std::vector<Outline>>(units.size(), [&](size_t unit, auto &own) {
      analyze(units.subspan(unit, 1), own, /*loadsAddresses=*/false);
      releaser.finished(unit);
    });
  }

private:
  /// Then one unit's outline at a time is enough. In an object, a live unit keeps the others'
  /// roots.
  bool hasIndependentUnits() const {
    return units.size() > 1 && units[0].policy.keepsUnitsWithoutCode &&
           llvm::none_of(source.info->abbreviations(),
                         [](const auto &each) { return each.has(MayLeaveUnit); });
  }

  void analyze(std::span<UnitGraph> group, std::vector<Outline> &outlines, bool loadsAddresses) {
    outlines.resize(group.size());
    // Matching an object's symbols takes about as long as the scan, which does not need them.
    workers.forEach(loadsAddresses + group.size(), [&](size_t task) {
      if (loadsAddresses && task == 0)
        return loadAddresses(source);
      Outline &outline = outlines[task - loadsAddresses];
      outline.graph = &group[task - loadsAddresses];
      outline.hasSiblings = group.size() > 1;
      scanUnit(rules, options, outline);
    });
    for (const Outline &outline : outlines)
      showSwiftModules(outline);

    uint64_t shardSize = isLarge ? 2 * options.shardSize : UINT32_MAX;
    auto forEach = [&](size_t count, auto work) { workers.forEach(count, work); };
    markLiveNodes(outlines, shardSize, forEach);
    workers.forEach(group.size(), [&](size_t unit) {
      cutIntoPieces(outlines[unit], shardSize, files, slots, forEach);
    });
  }

  void showSwiftModules(const Outline &outline) const {
    const Unit &unit = *outline.graph->input;
    if (unit.language == DW_LANG_Swift && outline.graph->policy.keepsData && outline.size() > 0)
      outline.forEachChild(0, [&](NodeIndex child) {
        if (outline.nodes[child].kind == NodeKind::Scope)
          if (Die die = unit.dieAt(outline.nodes[child].offset); die.tag() == DW_TAG_module)
            source.noteSwiftModule(die);
      });
  }

  const Workers &workers;
  const InputOptions &options;
  KeyTable &slots;
  std::span<UnitGraph> units;
  Source &source;
  ScanRules rules;
  FileHashes files;
  bool isLarge;
};

/// Puts a batch of sources in front of those in `link`. A later batch holds the modules that the
/// earlier ones import, whose definitions must come first.
void addSources(const Workers &workers, std::span<Source *const> batch, const InputOptions &options,
                KeyTable &slots, LinkGraph &link, Diagnostics &diagnostics) {
  uint64_t work = 0;
  for (const Source *source : batch) {
    link.sources.emplace_front();
    work += source->expectedWork();
  }
  // A source that is alone has no other to repeat.
  DuplicateFilter duplicates(batch.size() > 1 ? options.duplicateThreshold : SIZE_MAX);
  // Keep link order among sources of similar size, so that the first copy of a type is usually seen
  // first.
  auto weight = [&](size_t i) { return std::bit_width(batch[i]->expectedWork()); };
  std::atomic<size_t> done = 0;
  workers.forEachByWeight<std::vector<Outline>>(
      batch.size(), weight, [&](size_t i, auto &outlines) {
        Source &source = *batch[i];
        std::vector<UnitGraph> &units = link.sources[i];
        load(source, options, units);
        if (!units.empty())
          Analysis(workers, options, slots, units, source.expectedWork() * 8 >= work).run(outlines);
        else if (source.info)
          loadAddresses(source);
        // Variants.cpp needs the pieces of a module, and of its importers, which have more units.
        if (units.size() == 1 && !source.isModule)
          duplicates.dropDuplicates(outlines.front(), i);
        source.release();
        diagnostics.progress("reading objects", ++done, batch.size());
      });
}

LinkGraph analyzeSources(const Workers &workers, NextSources nextSources,
                         const InputOptions &options, Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Analyze objects");
  LinkGraph link;
  KeyTable slots;
  for (std::vector<Source *> batch; !(batch = nextSources()).empty();)
    addSources(workers, batch, options, slots, link, diagnostics);
  for (std::vector<UnitGraph> &source : link.sources)
    for (UnitGraph &unit : source) {
      unit.number = link.units.size();
      link.units.push_back(&unit);
    }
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
