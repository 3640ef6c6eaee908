#include "reindex/ElfReindex.h"

#include "index/DebugNames.h"
#include "reindex/SplitUnits.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace dsymkit {
namespace {

// gdb 13 takes any index for one of its own, and then misses types, or in clang's output all debug
// info. It does ignore an index with padding after the abbreviations, which DWARF 5 allows.
constexpr size_t paddingAgainstGdb = 1;

void refuseWhatCannotBeIndexed(const ElfFile &file) {
  for (StringRef link : {".gnu_debugaltlink", ".debug_sup"})
    if (file.find(link))
      fail("dwz has moved part of the debug info into a shared file (see " + link +
           "), which an index cannot point into; index before dwz -m, or use --no-index");
  if (file.isRelocatable())
    fail("only a linked file can be indexed, not an object, a .dwo or .dwp file, or the shared "
         "file of dwz; --no-index compresses it");
  std::optional<SectionNumber> info = file.find(".debug_info");
  if (info && !file.sections()[*info].stored.empty())
    return;
  if (std::optional<SectionNumber> link = file.find(".gnu_debuglink"))
    fail("its debug info is in the separate file '" +
         asText(file.sections()[*link].stored).split('\0').first + "'; index that one");
  fail("it has no debug info");
}

Liveness livenessOf(const ElfFile &file) {
  Liveness live;
  for (const ElfSection &section : file.sections()) {
    AddressRange range{section.header.sh_addr, section.header.sh_addr + section.header.sh_size};
    if (section.isCode())
      live.code.push_back(range);
    // A variable of no size can be at its section's end.
    if (section.isAllocated())
      live.data.push_back({range.begin, range.end + 1});
  }
  coalesce(live.code);
  coalesce(live.data);
  return live;
}

/// Where the units of DWARF 4's .debug_types start.
std::vector<InputOffset> unitStarts(const Section &types) {
  std::vector<InputOffset> starts;
  for (Cursor cursor(types); !cursor.atEnd();)
    starts.push_back(readUnitHeader(cursor, true).begin);
  return starts;
}

// An index cannot point into .debug_types, so lldb reads those units itself. It skips any whose
// offset is that of a listed unit, whatever the section, so such a twin must not be listed either.
std::vector<ListedUnit> listUnits(const DebugInfo &info, const Section &types, SplitUnits &split,
                                  ElfIndexReport &report) {
  std::vector<InputOffset> typeStarts = unitStarts(types);
  std::vector<ListedUnit> units;
  uint32_t compileUnits = 0;
  for (const Unit &unit : info.units()) {
    if (llvm::binary_search(typeStarts, unit.begin)) {
      ++(unit.isTypeUnit() ? report.unlistedTypeUnits : report.unlistedCompileUnits);
      continue;
    }
    if (isSplitSkeleton(unit))
      split.list(unit, compileUnits, units);
    else
      units.push_back(listLocalUnit(info, unit));
    compileUnits += !unit.isTypeUnit();
  }
  report.unlistedTypeUnits += typeStarts.size() + split.unlistedTypeUnits();
  return units;
}

bool isWrittenByGdb(const Section &names) {
  constexpr size_t augmentationOffset = 36;
  return asText(names.bytes).substr(augmentationOffset).starts_with("GDB");
}

Buffer joinSection(const char *name, llvm::ArrayRef<Bytes> pieces) {
  uint64_t size = 0;
  for (Bytes piece : pieces)
    size += piece.size();
  if (size >= DW_LENGTH_lo_reserved)
    fail(Twine(name) + " would be larger than the limit of 4 GiB");
  Buffer joined;
  joined.reserve(size);
  for (Bytes piece : pieces)
    joined.append(piece);
  return joined;
}

/// Those that --emit-relocs left for the old index would damage the new one.
void clearRelocationsOf(ElfImage &image, StringRef name) {
  std::optional<SectionNumber> target = image.file().find(name);
  for (auto [number, section] : llvm::enumerate(image.file().sections()))
    if (llvm::is_contained({elf::SHT_REL, elf::SHT_RELA, elf::SHT_CREL}, section.header.sh_type) &&
        section.header.sh_info == target && !section.isAllocated())
      image.clear(number);
}

} // namespace

ElfIndexReport reindexElf(const Workers &workers, ElfImage &image, const std::string &path,
                          const std::optional<std::string> &package) {
  refuseWhatCannotBeIndexed(image.file());
  DwarfSections sections;
  Section types{".debug_types"};
  Section names{".debug_names"};
  image.load(workers, {&sections.info, &sections.abbrev, &sections.str, &sections.strOffsets,
                       &sections.lineStr, &sections.addr, &sections.ranges, &sections.rnglists,
                       &types, &names});
  ElfIndexReport report;
  report.replacesGdbNames = isWrittenByGdb(names);

  DebugInfo info(sections);
  SplitUnits split(workers, info, path, package);
  Reindex index(workers, listUnits(info, types, split, report), livenessOf(image.file()),
                Accelerator::Dwarf, sections.str.bytes);
  Chunks chunks = writeDebugNames(workers, index.units(), paddingAgainstGdb);

  if (!index.appendedStrings().empty())
    image.replace(sections.str.name,
                  joinSection(sections.str.name, {sections.str.bytes, index.appendedStrings()}));
  image.replace(names.name,
                joinSection(names.name, llvm::map_to_vector(chunks, std::mem_fn(&Buffer::bytes))));
  clearRelocationsOf(image, names.name);
  return report;
}

} // namespace dsymkit
