#include "reindex/ElfReindex.h"

#include "dwarf/LookupTables.h"
#include "elf/FreeSpace.h"
#include "index/Tables.h"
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
      refuse("dwz has moved part of the debug info into a shared file (see " + link +
             "), which an index cannot point into; run dwz without -m and index afterwards, or "
             "before dwz -m write only gdb's index, with --no-index --gdb-index");
  if (file.isRelocatable())
    refuse("only a linked file can be indexed, not an object, a .dwo or .dwp file, or the shared "
           "file of dwz; --no-index compresses it");
  requireDebugInfo(file);
}

/// The compile units, each followed by its split type units, and the type units of .debug_info.
std::vector<ListedUnit> listUnits(const DebugInfo &info, SplitUnits &split) {
  std::vector<ListedUnit> units;
  for (const Unit &unit : info.units()) {
    if (isSplitSkeleton(unit))
      split.list(unit, units);
    else
      units.push_back(listLocalUnit(info, unit));
  }
  return units;
}

/// Keeps out of .debug_names what would make lldb find less than it does now.
void spareLldb(std::span<ListedUnit> units, const Section &oldNames, bool isPackaged) {
  std::vector<uint64_t> listedBefore = findListedUnits(oldNames.bytes);
  for (ListedUnit &unit : units) {
    if (unit.listing.kind == IndexedUnit::Compile &&
        !llvm::binary_search(listedBefore, unit.listing.offsetOrSignature))
      unit.inclusion = ListedUnit::UnlessLldbLoses;
    // lldb misreads a parent's name in a .dwo file's type unit that it has not yet opened. Told of
    // no parent, it opens the unit.
    unit.statesParents = unit.listing.kind != IndexedUnit::ForeignType || isPackaged;
    // Of several types of one name, lldb takes the first entry. The shrinker's shared units, which
    // come first and have neither code nor a producer, must not change which type that is.
    Die root = unit.unit->root();
    unit.comesLast = !unit.skeleton && root.tag() == DW_TAG_compile_unit &&
                     !root.has(HasLowPc | HasRanges) && root.text(DW_AT_producer).empty();
  }
}

/// Where the units of DWARF 4's .debug_types start.
std::vector<uint64_t> unitStarts(const Section &types) {
  std::vector<uint64_t> starts;
  for (Cursor cursor(types); !cursor.atEnd();)
    starts.push_back(readUnitHeader(cursor, true).begin.value);
  return starts;
}

// An index cannot point into .debug_types, so lldb reads those units itself. It skips any whose
// offset is that of a listed unit, whatever the section, so such a twin must not be listed either.
void leaveOutTwinsOf(const Section &types, std::span<ListedUnit> units, ElfIndexReport &report) {
  std::vector<uint64_t> typeStarts = unitStarts(types);
  report.unlistedTypeUnits += typeStarts.size();
  for (ListedUnit &unit : units) {
    if (unit.listing.kind != IndexedUnit::ForeignType &&
        llvm::binary_search(typeStarts, unit.listing.offsetOrSignature)) {
      unit.inclusion = ListedUnit::Never;
      ++(unit.unit->isTypeUnit() ? report.unlistedTypeUnits : report.unlistedCompileUnits);
    }
  }
}

/// Adds the units of .debug_types, which only .gdb_index can list.
void addTypesSection(const DebugInfo &types, std::vector<ListedUnit> &units) {
  if (!types.units().empty() && llvm::any_of(units, [](const ListedUnit &unit) {
        return unit.listing.kind == IndexedUnit::LocalType;
      }))
    refuse(".gdb_index cannot list type units of both DWARF 4 and DWARF 5");
  for (const Unit &unit : types.units())
    units.emplace_back(listLocalUnit(types, unit)).inclusion = ListedUnit::Never;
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
    refuse(Twine(name) + " would be larger than the limit of 4 GiB");
  Buffer joined;
  joined.reserve(size);
  for (Bytes piece : pieces)
    joined.append(piece);
  return joined;
}

void replaceDebugNames(const Workers &workers, ElfImage &image, const Reindex &index,
                       const Section &strings) {
  constexpr const char *name = ".debug_names";
  Chunks chunks = writeDebugNames(workers, index.units(), paddingAgainstGdb);
  if (!index.appendedStrings().empty())
    image.replace(strings.name,
                  joinSection(strings.name, {strings.bytes, index.appendedStrings()}));
  image.replace(name, joinSection(name, llvm::map_to_vector(chunks, std::mem_fn(&Buffer::bytes))));
}

/// Whether the symbols say that a variable, such as a table of vectors, starts a section at 0.
template <typename Symbol> bool startsWithData(const ElfFile &file, SectionNumber number) {
  std::optional<SectionNumber> table = file.find(".symtab");
  bool hasData = false;
  for (Bytes rest = table ? file.sections()[*table].stored : Bytes(); rest.size() >= sizeof(Symbol);
       rest = rest.subspan(sizeof(Symbol))) {
    // The address of a Thumb function is odd.
    if (auto symbol = load<Symbol>(rest.data()); symbol.st_shndx == number && symbol.st_value < 2) {
      if (symbol.getType() == elf::STT_FUNC)
        return false;
      hasData |= symbol.getType() == elf::STT_OBJECT;
    }
  }
  return hasData;
}

} // namespace

void requireDebugInfo(const ElfFile &file) {
  if (file.isBigEndian())
    refuse("big-endian ELF files can only be compressed, with dsymkit-index --no-index");
  if (file.hasContents(".debug_info"))
    return;
  if (std::optional<SectionNumber> link = file.find(".gnu_debuglink"))
    refuse("its debug info is in the separate file '" +
           asText(file.sections()[*link].stored).split('\0').first + "'; give that one");
  fail("it has no debug info");
}

void requireWideAddresses(const Section &info) {
  Cursor cursor(info);
  uint8_t offsetSize = 0;
  Cursor unit = takeContribution(cursor, offsetSize);
  if (unit.remaining() < 3U + offsetSize)
    return;
  unit.skip(unit.u16() >= 5 ? 1 : offsetSize);
  if (unit.u8() == 2)
    refuse("its debug info has 16-bit addresses, as for AVR, and can only be compressed");
}

bool keepsMoreThan(uint64_t size, const Workers &workers, ElfImage &image,
                   std::optional<Compression> format) {
  // Padding and old indexes are left out of the sum, and a twentieth of what is only estimated.
  uint64_t kept = 0;
  for (auto [number, section] : llvm::enumerate(image.file().sections())) {
    if (section.name == ".debug_names" || section.name == ".gdb_index" || section.isRelocations() ||
        section.isAllocated())
      continue;
    uint64_t stored = section.isDebugInfo() ? image.estimateStoredSize(workers, number, format)
                                            : section.stored.size();
    kept += format && section.isDebugInfo() ? stored - stored / 20 : stored;
  }
  FreeSpace space(image.file(), /*dropsStrayData=*/false);
  for (FileRange hole : space.holes)
    kept -= std::min(kept, hole.size());
  return space.end + kept >= size;
}

Liveness livenessOf(const ElfFile &file) {
  Liveness live;
  bool hasSeenZero = false;
  for (auto [number, section] : llvm::enumerate(file.sections())) {
    if (!section.isAllocated())
      continue;
    // Firmware may have code in a section that is not marked executable.
    AddressRange range{section.header.sh_addr, section.header.sh_addr + section.header.sh_size};
    live.code.push_back(range);
    // Without code there, 0 and 1 are what a linker gives to discarded functions.
    if (range.begin == 0 && range.end > 2 && !std::exchange(hasSeenZero, true) &&
        (file.is64Bit() ? startsWithData<elf::Elf64_Sym>(file, number)
                        : startsWithData<elf::Elf32_Sym>(file, number)))
      live.code.back().begin = 2;
    if (!(section.header.sh_flags & (elf::SHF_EXECINSTR | elf::SHF_TLS)) &&
        section.header.sh_type != elf::SHT_NOTE)
      live.dataSections.push_back(range);
    // A variable of no size can be at its section's end.
    live.data.push_back({range.begin, range.end + 1});
  }
  coalesce(live.code);
  coalesce(live.data);
  coalesce(live.dataSections);
  return live;
}

ElfIndexReport reindexElf(const Workers &workers, ElfImage &image, const std::string &path,
                          const ElfIndexRequest &request) {
  refuseWhatCannotBeIndexed(image.file());
  DwarfSections sections;
  Section types{".debug_types"};
  Section names{".debug_names"};
  image.load(workers, {&sections.info, &sections.abbrev, &sections.str, &sections.strOffsets,
                       &sections.lineStr, &sections.addr, &sections.ranges, &sections.rnglists,
                       &types, &names});
  requireWideAddresses(sections.info);
  ElfIndexReport report;
  report.replacesGdbNames = isWrittenByGdb(names);

  DebugInfo info(sections);
  SplitUnits split(workers, info, path, request.package);
  std::vector<ListedUnit> units = listUnits(info, split);
  if (!request.isComplete)
    spareLldb(units, names, split.isPackaged());
  leaveOutTwinsOf(types, units, report);
  report.unlistedTypeUnits += split.unlistedTypeUnits();

  DwarfSections typesSections = sections;
  typesSections.info = request.wantsGdbIndex ? types : Section{types.name};
  DebugInfo typesInfo(typesSections, /*isTypesSection=*/true);
  addTypesSection(typesInfo, units);

  Liveness live = livenessOf(image.file());
  std::vector<GdbScan> gdbScans(request.wantsGdbIndex ? units.size() : 0);
  Reindex index(workers, units, live,
                request.wantsDebugNames ? Accelerator::Dwarf : Accelerator::None,
                sections.str.bytes, gdbScans);
  report.unitsLeftToLldb = index.leftToLldb();
  report.compileUnits = llvm::count_if(info.units(), std::not_fn(&Unit::isTypeUnit));
  // It reads the old .debug_str, which is freed when .debug_names adds strings to it.
  Buffer gdbIndex;
  if (request.wantsGdbIndex) {
    Section addressRanges{".debug_aranges"};
    image.load(workers, {&addressRanges});
    gdbIndex = buildGdbIndex(workers, units, gdbScans, live, readAddressRangeSets(addressRanges),
                             request.namesMainForGdb);
  }
  if (request.wantsDebugNames)
    replaceDebugNames(workers, image, index, sections.str);
  if (request.wantsGdbIndex)
    image.replace(".gdb_index", std::move(gdbIndex));
  report.wroteGdbIndex = request.wantsGdbIndex;
  return report;
}

} // namespace dsymkit
