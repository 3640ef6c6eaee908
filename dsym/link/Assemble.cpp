#include "link/Assemble.h"

#include "bundle/RelocationMap.h"
#include "input/SwiftModules.h"
#include "input/SwiftReflection.h"
#include "link/BundleFiles.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

// The shards' sections come first, then the two string sections, then the whole sections.
constexpr size_t stringSection = sectionCount;
constexpr size_t lineStringSection = sectionCount + 1;
constexpr size_t firstWholeSection = sectionCount + 2;

std::vector<DwarfSectionSpec> listSections(const DwarfLayout &layout,
                                           std::span<const WholeSection> wholeSections) {
  std::vector<DwarfSectionSpec> sections;
  sections.reserve(firstWholeSection + wholeSections.size());
  for (size_t section = 0; section < sectionCount; ++section)
    sections.push_back(
        {machOSectionName(sectionNames[section]), layout.sizeOf(SectionId(section))});
  sections.push_back({"__debug_str", layout.strings().end()});
  sections.push_back({"__debug_line_str", layout.lineStrings().end()});
  for (const WholeSection &section : wholeSections)
    sections.push_back({section.name.str(), totalSize(section.chunks), section.alignmentLog2});
  return sections;
}

struct WriteScratch {
  WriteGatherer gatherer;
  Buffer strings;
};

void writeShards(std::span<Shard> shards, WriteBatch batch, const DwarfLayout &layout,
                 const Companion &companion, SourceReleaser &releaser, WriteScratch &scratch,
                 FileRegion out) {
  auto numbers = llvm::seq(batch.begin, batch.end);
  for (size_t i : numbers)
    layout.relocate(i, shards[i]);
  for (size_t section = 0; section < sectionCount; ++section)
    for (size_t i : numbers)
      scratch.gatherer.write(
          out, companion.sectionOffset(section) + layout.startOf(i, SectionId(section)),
          shards[i].contributions[SectionId(section)].bytes());
  auto writeStrings = [&](size_t shard, const StringPool &pool, size_t section) {
    pool.write(shard, scratch.strings, [&](uint64_t offset, Bytes bytes) {
      scratch.gatherer.write(out, companion.sectionOffset(section) + offset, bytes);
    });
  };
  for (size_t i : numbers)
    writeStrings(i, layout.lineStrings(), lineStringSection);
  for (size_t i : numbers) {
    writeStrings(i, layout.strings(), stringSection);
    releaser.finished(i);
    shards[i].contributions = {};
    shards[i].relocations = {};
  }
  scratch.gatherer.flush(out);
}

/// Writes through a mapping are slower than these, even though threads would not queue for the
/// file. One loop writes both, so that a thread that holds the file's lock leaves the others work
/// to do.
void writeShardsAndSections(const Workers &workers, std::span<Shard> shards,
                            const DwarfLayout &layout, std::span<const WholeSection> sections,
                            const Companion &companion, FileRegion out) {
  std::vector<PlacedChunk> chunks;
  for (auto [number, section] : llvm::enumerate(sections))
    placeChunks(section.chunks, companion.sectionOffset(firstWholeSection + number), chunks);
  std::vector<WriteBatch> batches = batchWrites(
      shards.size(), [&](size_t i) { return shards[i].contributions[SectionId::Info].size(); });
  size_t shardBatches = batches.size();
  llvm::append_range(batches,
                     batchWrites(chunks.size(), [&](size_t i) { return chunks[i].bytes.size(); }));
  std::vector<const Source *> sources(shards.size());
  for (auto [source, shard] : llvm::zip(sources, shards))
    source = shard.graph->source;
  SourceReleaser releaser(std::move(sources));
  workers.forEachByWeight<WriteScratch>(
      batches.size(), [&](size_t i) { return batches[i].bytes; },
      [&](size_t i, WriteScratch &scratch) {
        if (i < shardBatches)
          writeShards(shards, batches[i], layout, companion, releaser, scratch, out);
        else
          writeBatch(chunks, batches[i], scratch.gatherer, out);
      });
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
                          const DwarfLayout &layout, std::vector<WholeSection> sections,
                          FileRegion out, Diagnostics &diagnostics) {
  const auto &[map, objects, options] = inputs;
  LinkedSlice slice;
  if (options.makesBundleFiles)
    slice.files = makeBundleFiles(inputs, diagnostics);

  llvm::TimeTraceScope trace("Write");
  SwiftModules modules(map, options.input, diagnostics);
  SwiftReflection reflection(map, objects);
  std::vector<DwarfSectionSpec> specs = listSections(layout, sections);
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
  writeShardsAndSections(workers, emitted.shards, layout, sections, companion, out);
  slice.size = companion.size();
  if (options.makesBundleFiles && !options.input.keepsOnlyBacktraces)
    slice.files.push_back({relocationMapPath(map.architecture, options.binaryName),
                           listRelocations(workers, map, emitted, layout)});
  return slice;
}

} // namespace dsymkit
