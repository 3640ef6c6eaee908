#include "link/Assemble.h"

#include "bundle/RelocationMap.h"
#include "input/SwiftModules.h"
#include "input/SwiftReflection.h"
#include "link/BundleFiles.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

// The units' parts come first, then the two string sections, then the whole sections.
constexpr size_t stringSection = partCount;
constexpr size_t lineStringSection = partCount + 1;
constexpr size_t firstWholeSection = partCount + 2;

std::vector<DwarfSectionSpec> listSections(const DwarfLayout &layout,
                                           std::span<const WholeSection> wholeSections) {
  std::vector<DwarfSectionSpec> sections;
  sections.reserve(firstWholeSection + wholeSections.size());
  for (size_t part = 0; part < partCount; ++part)
    sections.push_back({machOSectionName(partNames[part]), layout.sizeOf(Part(part))});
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

void writeUnits(std::span<OutputUnit> units, WriteBatch batch, const DwarfLayout &layout,
                const Companion &companion, SourceReleaser &releaser, WriteScratch &scratch,
                FileRegion out) {
  auto numbers = llvm::seq(batch.begin, batch.end);
  for (size_t i : numbers)
    layout.fillHoles(i, units[i]);
  for (size_t part = 0; part < partCount; ++part)
    for (size_t i : numbers)
      scratch.gatherer.write(out, companion.sectionOffset(part) + layout.startOf(i, Part(part)),
                             units[i].parts[Part(part)].bytes());
  auto writeStrings = [&](size_t unit, const StringPool &pool, size_t section) {
    pool.write(unit, scratch.strings, [&](uint64_t offset, Bytes bytes) {
      scratch.gatherer.write(out, companion.sectionOffset(section) + offset, bytes);
    });
  };
  for (size_t i : numbers)
    writeStrings(i, layout.lineStrings(), lineStringSection);
  for (size_t i : numbers) {
    writeStrings(i, layout.strings(), stringSection);
    releaser.finished(i);
  }
  scratch.gatherer.flush(out);
}

/// Writes through a mapping are slower than these, even though threads would not queue for the
/// file. One loop writes both, so that a thread that holds the file's lock leaves the others work
/// to do.
void writeUnitsAndSections(const Workers &workers, std::span<OutputUnit> units,
                           const DwarfLayout &layout, std::span<const WholeSection> sections,
                           const Companion &companion, FileRegion out) {
  std::vector<PlacedChunk> chunks;
  for (auto [number, section] : llvm::enumerate(sections))
    placeChunks(section.chunks, companion.sectionOffset(firstWholeSection + number), chunks);
  std::vector<WriteBatch> batches =
      batchWrites(units.size(), [&](size_t i) { return units[i].parts[Part::Info].size(); });
  size_t unitBatches = batches.size();
  llvm::append_range(batches,
                     batchWrites(chunks.size(), [&](size_t i) { return chunks[i].bytes.size(); }));
  SourceReleaser releaser = releaserFor(units);
  workers.forEachByWeight<WriteScratch>(
      batches.size(), [&](size_t i) { return batches[i].bytes; },
      [&](size_t i, WriteScratch &scratch) {
        if (i < unitBatches)
          writeUnits(units, batches[i], layout, companion, releaser, scratch, out);
        else
          writeBatch(chunks, batches[i], scratch.gatherer, out);
      });
}

/// The lines of the Relocations file for one section: a chunk for each unit.
Chunks listFields(const Workers &workers, const EmittedUnits &emitted, const DwarfLayout &layout,
                  Part part, bool listsDwarf5) {
  Chunks text(emitted.units.size());
  workers.forEachWith<Buffer>(text.size(), [&](size_t number, Buffer &lines) {
    const OutputUnit &unit = emitted.units[number];
    if (unit.input->encoding.version >= 5 && !listsDwarf5)
      return;
    const auto &object = static_cast<const InputObject &>(*unit.source);
    std::vector<std::pair<uint32_t, uint64_t>> fields;
    for (const SymbolUse &use : unit.symbolUses)
      if (use.part == part)
        fields.emplace_back(use.offset, use.sourceAddress);
    // Several DIEs may use one slot of the address table, and in any order.
    if (!llvm::is_sorted(fields))
      llvm::sort(fields);
    fields.erase(llvm::unique(fields, [](auto a, auto b) { return a.first == b.first; }),
                 fields.end());
    lines.clear();
    for (auto [offset, address] : fields)
      if (const MapSymbol *symbol = object.addresses.find(address))
        writeRelocation(lines, layout.startOf(number, part) + offset,
                        unit.input->encoding.addressSize, *symbol);
    text[number] = lines.handOver();
  });
  return text;
}

Chunks listRelocations(const Workers &workers, const DebugMap &map, const EmittedUnits &emitted,
                       const DwarfLayout &layout) {
  llvm::TimeTraceScope trace("List relocations");
  // The map repeats every mangled name, and is read only to merge a library into another program.
  // For DWARF 5, dsymutil leaves it empty.
  bool listsDwarf5 = !map.binary || map.binary->file().fileType() != macho::MH_EXECUTE;
  Chunks text = listFields(workers, emitted, layout, Part::Info, listsDwarf5);
  text.insert(text.begin(), relocationsHeader(map, totalSize(text) != 0));
  if (Chunks table = listFields(workers, emitted, layout, Part::Addr, listsDwarf5);
      totalSize(table) != 0) {
    text.push_back(addressTableHeading());
    llvm::move(table, std::back_inserter(text));
  }
  text.push_back(relocationsFooter());
  return text;
}

} // namespace

std::vector<WholeSection> buildIndex(const Workers &workers, EmittedUnits &emitted,
                                     const DwarfLayout &layout) {
  llvm::TimeTraceScope trace("Build index");
  std::vector<IndexedUnit> indexed(emitted.units.size());
  workers.forEach(indexed.size(), [&](size_t unit) {
    CollectedEntries &collected = emitted.units[unit].index;
    for (auto [name, string] : llvm::zip(collected.names, collected.strings))
      name.offset = layout.strings().offset(unit, string);
    indexed[unit] = {IndexedUnit::Compile, layout.startOf(unit, Part::Info), 0, collected.entries,
                     collected.names,      emitted.units[unit].offsetInUnit};
  });
  std::vector<WholeSection> tables = writeTables(workers, indexed, emitted.accelerator);
  for (OutputUnit &unit : emitted.units)
    unit.index = {};
  return tables;
}

LinkedSlice assembleSlice(const Workers &workers, const SliceInputs &inputs, EmittedUnits &emitted,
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
  writeUnitsAndSections(workers, emitted.units, layout, sections, companion, out);
  slice.size = companion.size();
  if (options.makesBundleFiles && !options.input.keepsOnlyBacktraces)
    slice.files.push_back({relocationMapPath(map.architecture, options.binaryName),
                           listRelocations(workers, map, emitted, layout)});
  return slice;
}

} // namespace dsymkit
