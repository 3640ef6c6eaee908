#include "emit/Emit.h"

#include "emit/LineTables.h"
#include "emit/Sharding.h"
#include "emit/SharedAbbreviations.h"
#include "emit/UnitWriter.h"
#include "index/Tables.h"
#include "support/Partition.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// A worker uses one for all its shards.
struct ShardWriter {
  ShardBuilder builder;
  DieWriter dies{builder};
  UnitWriter units{builder, dies};
};

void writeGroup(const Workers &workers, const ShardGroup &group, const EmitContext &context,
                ShardWriter &ownWriter) {
  std::optional<LineTableWriter> lines;
  if (group.lineTable && !lines.emplace(*group.lineTable, group.users, context).isReadable())
    lines.reset();
  bool areLinesFirst = group.users.size() == 1 || (lines && lines->precedesDies());
  if (lines && areLinesFirst)
    lines->write(ownWriter.builder);

  auto writeUser = [&](size_t number, ShardWriter &writer) {
    writer.units.write(*group.users[number], context, lines ? &*lines : nullptr);
  };
  if (group.users.size() == 1)
    writeUser(0, ownWriter);
  else
    workers.forEachWith<ShardWriter>(group.users.size() + 1, [&](size_t task, ShardWriter &writer) {
      if (task > 0)
        writeUser(task - 1, writer);
      else if (lines && !areLinesFirst)
        lines->write(writer.builder);
    });
  forEachEqualRange(std::span(group.users), std::mem_fn(&Shard::outputUnit), joinShards);
}

/// Ends a link as soon as a section is known to be too large. Thread-safe.
class SizeWatch {
public:
  explicit SizeWatch(CheckSize checkSize) : checkSize(checkSize) {}

  void add(const Shard &shard) {
    for (auto [size, contribution] : llvm::zip(sizes, shard.contributions))
      size += contribution.size();
  }
  void check() const {
    for (auto [name, size] : llvm::zip(sectionNames, sizes))
      checkSize(name, size);
  }

private:
  CheckSize checkSize;
  PerSection<std::atomic<uint64_t>> sizes{};
};

void writeUnits(const Workers &workers, std::span<Shard> shards, const EmitContext &context,
                CheckSize checkSize, Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Emit units");
  for (UnitGraph *unit : context.link.units)
    llvm::sort(unit->exports);
  std::vector<ShardGroup> groups = groupByLineTable(shards);
  auto graphOf = [&](size_t group) -> UnitGraph & { return *groups[group].users[0]->graph; };
  std::vector<const Source *> sources(groups.size());
  for (auto [group, source] : llvm::enumerate(sources))
    source = graphOf(group).source;

  SourceReleaser releaser(sources);
  SizeWatch sizes(checkSize);
  std::atomic<size_t> done = 0;
  auto weight = [&](size_t i) { return graphOf(i).code.all().size(); };
  workers.forEachByWeight<ShardWriter>(groups.size(), weight, [&](size_t i, ShardWriter &writer) {
    sizes.check();
    withContext(sources[i]->name(), [&] { writeGroup(workers, groups[i], context, writer); });
    if (groups[i].lineTable)
      sizes.add(*groups[i].lineTable);
    for (const Shard *shard : groups[i].users)
      sizes.add(*shard);
    if (releaser.finished(i))
      for (UnitGraph &sibling : graphOf(i).siblings)
        sibling.forgetPieces();
    diagnostics.progress("linking units", ++done, groups.size());
  });
  sizes.check();
}

} // namespace

std::unique_ptr<EmittedDwarf> emitDwarf(const Workers &workers, LinkGraph &link,
                                        const InputOptions &options,
                                        std::optional<Accelerator> accelerator, CheckSize checkSize,
                                        Diagnostics &diagnostics) {
  auto emitted = std::make_unique<EmittedDwarf>();
  std::vector<Shard> &shards = emitted->shards = listShards(workers, link, options.shardSize);
  bool hasDwarf5 = llvm::any_of(shards, [](const Shard &shard) {
    return shard.isInUnit() && shard.input().encoding.version >= 5;
  });
  emitted->accelerator = accelerator.value_or(defaultAccelerator(hasDwarf5));
  emitted->macroTables.collect(shards);
  EmitContext context{link,
                      emitted->accelerator,
                      options.prefixMap,
                      emitted->stringSlots,
                      emitted->lineStringSlots,
                      emitted->macroTables};

  MovedDies movedDies(workers, shards, context);
  SharedAbbreviations abbreviations(workers, shards, options.prefixMap);
  context.movedDies = &movedDies;
  context.abbreviations = &abbreviations;
  writeUnits(workers, shards, context, checkSize, diagnostics);
  movedDies.clear();
  emitted->stringSlots.forgetKeys();
  abbreviations.writeTables(shards);

  for (const Shard &shard : shards)
    for (const Warning &warning : shard.warnings)
      shard.graph->warn(warning.id, warning.cause, warning.loss);
  return emitted;
}

} // namespace dsymkit
