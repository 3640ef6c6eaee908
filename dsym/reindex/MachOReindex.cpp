#include "reindex/MachOReindex.h"

#include "dwarf/LookupTables.h"
#include "fs/FileChunks.h"
#include "index/Tables.h"
#include "reindex/Reindex.h"

namespace dsymkit {
namespace {

constexpr StringRef stringsName = "__debug_str";

struct OutputSection {
  StringRef name;
  uint32_t alignmentLog2 = 0;
  std::vector<Bytes> parts;
  std::optional<uint64_t> address{};
};

Accelerator acceleratorByVersion(const DebugInfo &info) {
  auto isDwarf5 = [](const Unit &unit) { return unit.encoding.version >= 5; };
  return defaultAccelerator(llvm::any_of(info.units(), isDwarf5));
}

/// A dSYM describes nothing that was discarded, so every address counts.
Liveness livenessOf(const MachOFile &dsym, const DebugInfo &info, bool areTablesStale) {
  auto contents = [&](StringRef name) {
    return areTablesStale ? Bytes() : dsym.dwarfSection(name);
  };
  AddressRange all{0, UINT64_MAX};
  return {{all},
          {all},
          findListedDies(contents("__debug_names"), contents("__apple_names"),
                         info.sections().info.size())};
}

/// For a debug map that names no binary, dsymutil writes an object file with nothing but DWARF.
bool isLinkedDwarfAlone(const MachOFile &file) {
  for (const Segment &segment : file.segments())
    for (const macho::section_64 &section : segment.sections)
      if (section.nreloc != 0 || (section.size != 0 && fixedName(section.segname) != "__DWARF"))
        return false;
  return file.fileType() == macho::MH_OBJECT;
}

/// Everything in __DWARF but the old tables.
std::vector<OutputSection> keptSections(const MachOFile &dsym) {
  constexpr uint32_t maxAlignmentLog2 = 15;
  std::vector<OutputSection> sections;
  for (const Segment &segment : dsym.segments()) {
    uint64_t total = 0;
    for (const macho::section_64 &section : segment.sections) {
      if (fixedName(section.segname) != "__DWARF")
        continue;
      StringRef name = fixedName(section.sectname);
      Bytes contents = dsym.contents(section);
      if (section.align > maxAlignmentLog2)
        fail(name + " has an invalid alignment");
      if (segment.header.fileoff + total > UINT32_MAX)
        fail(name + " starts past 4 GiB, where its header cannot point");
      total += contents.size();
      if (total > dsym.bytes().size())
        fail(name + " overlaps another section");
      if (!isAcceleratorSection(name))
        sections.push_back({name, section.align, {contents}});
      if (llvm::is_contained(reflectionSectionNames, name))
        sections.back().address = section.addr;
    }
  }
  return sections;
}

void applyChanges(const SectionChanges &changes, std::vector<OutputSection> &sections,
                  DwarfSections &dwarf) {
  std::erase_if(sections, [&](const auto &each) { return changes.contains(each.name.str()); });
  for (const auto &[name, contents] : changes)
    sections.push_back({name, 0, {contents}});
  for (Section *section : dwarf.all())
    if (auto change = changes.find(machOSectionName(section->name)); change != changes.end())
      section->bytes = change->second;
}

void appendStrings(std::vector<OutputSection> &sections, Bytes strings) {
  auto found = llvm::find_if(sections, [](const auto &each) { return each.name == stringsName; });
  if (found == sections.end())
    sections.push_back({stringsName, 0, {strings}});
  else
    found->parts.push_back(strings);
}

uint64_t writeCompanion(const Workers &workers, const MachOFile &dsym,
                        std::span<const OutputSection> sections, OffsetLimit limit,
                        FileRegion out) {
  std::vector<DwarfSectionSpec> specs;
  for (const OutputSection &section : sections) {
    specs.push_back({section.name.str(), 0, section.alignmentLog2, section.address});
    for (Bytes part : section.parts)
      specs.back().size += part.size();
    limit.check(specs.back().size, section.name);
  }
  Binary binary(dsym);
  Companion companion(workers, dsym.fileType() == macho::MH_DSYM ? &binary : nullptr,
                      dsym.architecture(), std::move(specs), limit);
  companion.write(workers, out);
  std::vector<FileChunk> chunks;
  for (auto [number, section] : llvm::enumerate(sections))
    for (uint64_t offset = companion.sectionOffset(number); Bytes part : section.parts)
      offset = placeChunk(part, offset, chunks);
  std::ranges::sort(chunks, {}, &FileChunk::offset);
  writeChunks(workers, chunks, out);
  return companion.size();
}

/// The new offset of each unit that has moved, by its old one.
std::map<uint64_t, uint64_t> movedUnits(const MachOFile &before, const MachOFile &after) {
  DebugInfo oldInfo(before.dwarfSections());
  DebugInfo newInfo(after.dwarfSections());
  if (oldInfo.units().size() != newInfo.units().size())
    fail("dsymutil has changed the number of units");
  std::map<uint64_t, uint64_t> moves;
  for (auto [oldUnit, newUnit] : llvm::zip(oldInfo.units(), newInfo.units()))
    if (oldUnit.begin != newUnit.begin)
      moves[oldUnit.begin.value] = newUnit.begin.value;
  return moves;
}

} // namespace

void requireDsym(const MachOFile &file) {
  if (file.fileType() != macho::MH_DSYM && !isLinkedDwarfAlone(file))
    fail("a Mach-O file, but not the one inside a dSYM");
}

uint64_t reindexSlice(const Workers &workers, const MachOFile &dsym,
                      std::optional<Accelerator> accelerator, OffsetLimit limit, FileRegion out,
                      const SectionChanges &changes) {
  requireDsym(dsym);
  std::vector<OutputSection> sections = keptSections(dsym);
  DwarfSections dwarf = dsym.dwarfSections();
  applyChanges(changes, sections, dwarf);
  DebugInfo info(dwarf);
  Accelerator chosen = accelerator.value_or(acceleratorByVersion(info));

  std::vector<ListedUnit> units;
  for (const Unit &unit : info.units())
    units.push_back(listLocalUnit(info, unit));
  Reindex index(workers, units, livenessOf(dsym, info, !changes.empty()), chosen,
                info.sections().str.bytes);
  std::vector<WholeSection> tables = writeTables(workers, index.units(), chosen);

  appendStrings(sections, index.appendedStrings());
  for (const WholeSection &table : tables) {
    sections.push_back({table.name, 0, {}});
    for (const Buffer &chunk : table.chunks)
      sections.back().parts.push_back(chunk.bytes());
  }
  return writeCompanion(workers, dsym, sections, limit, out);
}

bool correctAddressRanges(const std::string &original, const std::string &result) {
  MappedFile before(original);
  MappedFile after(result);
  std::vector<MachOFile> oldSlices = openSlices(before.bytes());
  std::vector<std::pair<Bytes, uint64_t>> corrections;
  for (const MachOFile &slice : openSlices(after.bytes())) {
    Section ranges{".debug_aranges", slice.dwarfSection("__debug_aranges")};
    for (const MachOFile &old : oldSlices) {
      if (old.architecture().name() != slice.architecture().name() || ranges.empty() ||
          asText(ranges.bytes) != asText(old.dwarfSection("__debug_aranges")))
        continue;
      std::map<uint64_t, uint64_t> moves = movedUnits(old, slice);
      forEachAddressRangeSet(ranges, [&](AddressRangeSet set) {
        if (auto move = moves.find(set.unit); move != moves.end())
          corrections.emplace_back(set.unitField, move->second);
      });
    }
  }
  if (corrections.empty())
    return false;

  StagedFile out(result);
  out.write(0, after.bytes());
  for (const auto &[field, unit] : corrections)
    out.write(field.data() - after.bytes().data(),
              {reinterpret_cast<const uint8_t *>(&unit), field.size()});
  out.commit();
  return true;
}

} // namespace dsymkit
