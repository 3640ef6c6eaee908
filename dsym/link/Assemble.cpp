#include "link/Assemble.h"

#include "bundle/RelocationMap.h"
#include "fs/FileChunks.h"
#include "input/SwiftModules.h"
#include "input/SwiftReflection.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// Joins a task's small writes that follow each other. A shard has a dozen small contributions.
class WriteGatherer {
public:
  void write(FileRegion out, uint64_t offset, Bytes bytes) {
    bool isLarge = bytes.size() >= writeBatchSize / 2;
    if (isLarge || offset != start + gathered.size() || gathered.size() >= writeBatchSize) {
      flush(out);
      start = offset;
    }
    isLarge ? out.write(offset, bytes) : gathered.append(bytes);
  }
  void flush(FileRegion out) {
    out.write(start, gathered.bytes());
    gathered.clear();
  }

private:
  uint64_t start = 0;
  Buffer gathered;
};

/// Writes through a mapping are slower than these, even though threads would not queue for the
/// file. One loop writes both, so that a thread that holds the file's lock leaves the others work
/// to do.
void writeShardsAndChunks(const Workers &workers, std::span<Shard> shards,
                          const DwarfLayout &layout, std::span<const FileChunk> chunks,
                          const Companion &companion, FileRegion out) {
  std::vector<std::span<Shard>> shardBatches;
  std::vector<uint64_t> weights;
  std::vector<const Source *> sources;
  for (Shard &shard : shards) {
    if (weights.empty() || weights.back() >= writeBatchSize) {
      shardBatches.emplace_back(&shard, 0);
      weights.push_back(0);
    }
    shardBatches.back() = {shardBatches.back().data(), &shard + 1};
    weights.back() += shard.contributions[SectionId::Info].size();
    sources.push_back(shard.graph->source);
  }
  std::vector<ChunkBatch> chunkBatches = batchChunks(chunks);
  for (ChunkBatch batch : chunkBatches)
    weights.push_back(batch.back().end() - batch.front().offset);

  SourceReleaser releaser(sources);
  using Scratch = std::pair<WriteGatherer, Buffer>;
  auto write = [&](size_t task, Scratch &scratch) {
    auto &[gatherer, buffer] = scratch;
    if (task >= shardBatches.size())
      return writeBatch(chunkBatches[task - shardBatches.size()], buffer, out);
    layout.write(shardBatches[task], buffer, [&](size_t section, uint64_t offset, Bytes bytes) {
      if (!bytes.empty())
        gatherer.write(out, companion.sectionOffset(section) + offset, bytes);
    });
    gatherer.flush(out);
    for (const Shard &shard : shardBatches[task])
      releaser.finished(&shard - shards.data());
  };
  workers.forEachByWeight<Scratch>(
      weights.size(), [&](size_t task) { return weights[task]; }, write);
}

/// The lines of the Relocations file for one section: a chunk for each shard.
Chunks listFields(const Workers &workers, const EmittedDwarf &emitted, const DwarfLayout &layout,
                  SectionId section, bool listsDwarf5) {
  Chunks text(emitted.shards.size());
  workers.forEachWith<Buffer>(text.size(), [&](size_t number, Buffer &lines) {
    const Shard &shard = emitted.shards[number];
    if (shard.input().encoding.version >= 5 && !listsDwarf5)
      return;
    const auto &object = static_cast<const InputObject &>(*shard.graph->source);
    std::vector<std::pair<uint32_t, uint64_t>> fields;
    for (const SymbolUse &use : shard.symbolUses)
      if (use.section == section)
        fields.emplace_back(use.position, use.sourceAddress);
    // Several DIEs may use one slot of the address table, and in any order.
    if (!llvm::is_sorted(fields))
      llvm::sort(fields);
    fields.erase(llvm::unique(fields, [](auto a, auto b) { return a.first == b.first; }),
                 fields.end());
    lines.clear();
    for (auto [offset, address] : fields)
      if (const MapSymbol *symbol = object.addresses.find(address))
        writeRelocation(lines, layout.startOf(number, section) + offset,
                        shard.input().encoding.addressSize, *symbol);
    text[number] = lines.handOver();
  });
  return text;
}

Chunks listRelocations(const Workers &workers, const DebugMap &map, const EmittedDwarf &emitted,
                       const DwarfLayout &layout) {
  llvm::TimeTraceScope trace("List relocations");
  // The map repeats every mangled name, and is read only to merge a library into another program.
  // For DWARF 5, dsymutil leaves it empty.
  bool listsDwarf5 = !map.binary || map.binary->file().fileType() != macho::MH_EXECUTE;
  Chunks text = listFields(workers, emitted, layout, SectionId::Info, listsDwarf5);
  text.insert(text.begin(), relocationsHeader(map, totalSize(text) != 0));
  if (Chunks table = listFields(workers, emitted, layout, SectionId::Addr, listsDwarf5);
      totalSize(table) != 0) {
    text.push_back(addressTableHeading());
    llvm::move(table, std::back_inserter(text));
  }
  text.push_back(relocationsFooter());
  return text;
}

} // namespace

std::vector<WholeSection> buildIndex(const Workers &workers, EmittedDwarf &emitted,
                                     const DwarfLayout &layout) {
  llvm::TimeTraceScope trace("Build index");
  std::vector<IndexedUnit> indexed;
  for (auto [number, shard] : llvm::enumerate(emitted.shards))
    if (shard.isInUnit())
      indexed.push_back({IndexedUnit::Compile, layout.startOf(number, SectionId::Info), 0,
                         shard.index.entries, shard.index.names, shard.offsetInUnit});
  workers.forEach(emitted.shards.size(), [&](size_t number) {
    for (IndexName &name : emitted.shards[number].index.names)
      name.offset = layout.strings().offsetOf(name.offset.value);
  });
  std::vector<WholeSection> tables = writeTables(workers, indexed, emitted.accelerator);
  for (Shard &shard : emitted.shards)
    shard.index = {};
  return tables;
}

LinkedSlice assembleSlice(const Workers &workers, const SliceInputs &inputs, EmittedDwarf &emitted,
                          const DwarfLayout &layout, std::vector<WholeSection> tables,
                          FileRegion out, Diagnostics &diagnostics) {
  const auto &[map, objects, options] = inputs;
  LinkedSlice slice;
  if (options.makesBundleFiles)
    slice.files = makeBundleFiles(inputs, diagnostics);

  llvm::TimeTraceScope trace("Write");
  SwiftModules modules(map, options.input, diagnostics);
  SwiftReflection reflection(map, objects);
  std::vector<DwarfSectionSpec> specs;
  for (auto [name, size] : layout.sections())
    specs.push_back({machOSectionName(name), size});
  size_t firstTable = specs.size();
  for (const WholeSection &table : tables)
    specs.push_back({table.name.str(), totalSize(table.chunks)});
  size_t astSection = specs.size();
  specs.push_back({"__swift_ast", modules.size(), SwiftModules::alignmentLog2});
  size_t firstReflectionSection = specs.size();
  llvm::append_range(specs, reflection.sections());
  for (const DwarfSectionSpec &spec : specs)
    options.limit.check(spec.size, spec.name);

  Companion companion(workers, map.binary, map.architecture, std::move(specs), options.limit);
  companion.write(workers, out);
  modules.write(workers, out.from(companion.sectionOffset(astSection)));
  reflection.write(companion, firstReflectionSection, out, diagnostics);
  std::vector<FileChunk> chunks;
  for (auto [number, table] : llvm::enumerate(tables))
    placeChunks(table.chunks, companion.sectionOffset(firstTable + number), chunks);
  writeShardsAndChunks(workers, emitted.shards, layout, chunks, companion, out);
  slice.size = companion.size();
  if (options.makesBundleFiles && !options.input.keepsOnlyBacktraces)
    slice.files.push_back({relocationMapPath(map.architecture, options.binaryName),
                           listRelocations(workers, map, emitted, layout)});
  return slice;
}

} // namespace dsymkit
