#include "elf/ElfWriter.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

namespace dsymkit {
namespace {

constexpr StringRef debugLinkName = ".gnu_debuglink";

/// Places the loaded notes, and gives their new offsets by their old ones.
std::map<uint64_t, uint64_t> placeNotes(ElfContents &contents) {
  std::multimap<uint64_t, ElfImage::Output *> notes;
  for (ElfImage::Output &output : contents.sections)
    if ((output.header.sh_flags & elf::SHF_ALLOC) && output.header.sh_type == elf::SHT_NOTE)
      notes.emplace(output.header.sh_offset, &output);
  std::map<uint64_t, uint64_t> offsets;
  for (auto [old, note] : notes) {
    // A note near the start stays. Others keep the low bits of their offsets, so that those of one
    // segment keep their distances.
    constexpr uint64_t widestGap = 1024;
    bool stays = old >= contents.end && old - contents.end <= widestGap;
    uint64_t offset = stays ? old : llvm::alignTo(contents.end, 16, old);
    offsets[old] = note->header.sh_offset = offset;
    note->isPlaced = true;
    contents.chunks.push_back({offset, note->bytes});
    contents.end = offset + note->bytes.size();
  }
  return offsets;
}

void writeProgramHeader(const ElfFile &file, const elf::Elf64_Phdr &segment, Buffer &out) {
  file.writeFields(out, {segment.p_type}, 4);
  if (file.is64Bit())
    file.writeFields(out, {segment.p_flags}, 4);
  file.writeFields(
      out, {segment.p_offset, segment.p_vaddr, segment.p_paddr, segment.p_filesz, segment.p_memsz},
      file.wordSize());
  if (!file.is64Bit())
    file.writeFields(out, {segment.p_flags}, 4);
  file.writeFields(out, {segment.p_align}, file.wordSize());
}

bool isOnlyForDebugging(const ElfSection &section) {
  StringRef name = section.name;
  return !section.isAllocated() &&
         (section.isDebugInfo() || name == ".gdb_index" || name == debugLinkName ||
          name.starts_with(".apple_") || name.starts_with(".stab") ||
          name.starts_with(".gnu.debuglto_"));
}

/// The new number of each section of a stripped program, or 0 for one that goes.
///
/// Loaded symbols hold the numbers of loaded sections, and must not change. So a section that goes
/// from before a loaded one leaves an inactive header.
std::vector<SectionNumber> numberKeptSections(const ElfFile &file) {
  const std::vector<ElfSection> &sections = file.sections();
  SectionNumber lastFixed = 0;
  for (auto [number, section] : llvm::enumerate(sections))
    if (section.isAllocated())
      lastFixed = number;
  if (sections.size() >= elf::SHN_LORESERVE) // symbols then have their numbers in a second table
    lastFixed = sections.size();
  std::vector<SectionNumber> numbers;
  SectionNumber next = 0;
  for (auto [number, section] : llvm::enumerate(sections)) {
    bool goes =
        isOnlyForDebugging(section) || (section.isRelocations() && !section.isAllocated() &&
                                        section.header.sh_info < sections.size() &&
                                        isOnlyForDebugging(sections[section.header.sh_info]));
    numbers.push_back(goes ? 0 : next);
    next += !goes || number < lastFixed;
  }
  return numbers;
}

/// A symbol in a section that goes becomes absolute, because relocations may hold later symbols'
/// numbers.
template <typename Symbol>
Buffer renumberSymbols(Bytes table, std::span<const SectionNumber> numbers) {
  Buffer out;
  out.append(table);
  for (size_t at = 0; at + sizeof(Symbol) <= table.size(); at += sizeof(Symbol)) {
    auto symbol = load<Symbol>(out.at(at));
    SectionNumber old = symbol.st_shndx;
    if (old == 0 || old >= elf::SHN_LORESERVE || old >= numbers.size())
      continue;
    symbol.st_shndx = numbers[old] == 0 ? SectionNumber(elf::SHN_ABS) : numbers[old];
    // LLVM's readers look up the section of such a symbol, whatever its number.
    if (numbers[old] == 0 && symbol.getType() == elf::STT_SECTION)
      symbol.setType(elf::STT_NOTYPE);
    store(out.at(at), symbol);
  }
  return out;
}

void removeDebugSections(ElfContents &contents) {
  const ElfFile &file = *contents.input;
  std::vector<SectionNumber> numbers = numberKeptSections(file);
  auto renumber = [&](uint32_t &number) { number = number < numbers.size() ? numbers[number] : 0; };
  std::vector<ElfImage::Output> kept{contents.sections[0]};
  for (auto [number, old, output] : llvm::zip_first(numbers, file.sections(), contents.sections)) {
    if (number == 0)
      continue;
    renumber(output.header.sh_link);
    if (old.isRelocations() || (old.header.sh_flags & elf::SHF_INFO_LINK))
      renumber(output.header.sh_info);
    if (old.header.sh_type == elf::SHT_SYMTAB && !old.isAllocated()) {
      output.bytes =
          contents.own(file.is64Bit() ? renumberSymbols<elf::Elf64_Sym>(old.stored, numbers)
                                      : renumberSymbols<elf::Elf32_Sym>(old.stored, numbers));
      output.isPlaced = false;
    }
    kept.resize(number);
    kept.push_back(output);
  }
  contents.sections = std::move(kept);
  renumber(contents.namesNumber);
}

void addDebugLink(ElfContents &contents, StringRef name, uint32_t checksum) {
  Buffer link;
  link.string(name);
  link.zeros(-link.size() % 4);
  link.u32(checksum);
  elf::Elf64_Shdr header{};
  header.sh_type = elf::SHT_PROGBITS;
  header.sh_offset = UINT64_MAX;
  header.sh_size = link.size();
  header.sh_addralign = 4;
  contents.sections.push_back({debugLinkName, header, contents.own(std::move(link))});
}

void rewriteSectionNames(ElfContents &contents) {
  ElfImage::Output &table = contents.sections[contents.namesNumber];
  if (table.header.sh_flags & elf::SHF_ALLOC)
    refuse("the section names are loaded with the program, so no section can be added");
  Buffer names;
  // The symbols may have their names in the same table.
  if (llvm::any_of(llvm::drop_begin(contents.sections),
                   [&](const auto &each) { return each.header.sh_link == contents.namesNumber; }))
    names.append(table.bytes);
  else
    names.u8(0);
  for (ElfImage::Output &output : contents.sections) {
    output.header.sh_name = output.name.empty() ? 0 : names.size();
    if (!output.name.empty())
      names.string(output.name);
  }
  table.header.sh_size = names.size();
  table.bytes = contents.own(std::move(names));
  table.isPlaced = false;
}

} // namespace

ElfOutput layOutDebugFile(const ElfImage &image) {
  const ElfFile &file = image.file();
  ElfContents contents(image);
  contents.programHeadersOffset = file.segments().empty() ? 0 : file.fileHeaderSize();
  contents.end = file.fileHeaderSize() + file.programHeaders().size();
  std::map<uint64_t, uint64_t> noteOffsets = placeNotes(contents);
  uint64_t leastSize = contents.end;
  for (ElfImage::Output &output : contents.sections) {
    if (output.isPlaced)
      continue;
    if (output.header.sh_flags & elf::SHF_ALLOC) {
      output.header.sh_type = elf::SHT_NOBITS;
      output.header.sh_offset = contents.end;
      output.bytes = {};
      output.isPlaced = true;
    }
    leastSize += output.bytes.size();
  }

  // Readers take the program's addresses from the segments, and may look for the build id there.
  Buffer headers;
  for (elf::Elf64_Phdr segment : file.segments()) {
    auto note = noteOffsets.find(segment.p_offset);
    if (segment.p_type == elf::PT_PHDR) {
      segment.p_offset = contents.programHeadersOffset;
    } else if (note != noteOffsets.end() &&
               llvm::is_contained({elf::PT_NOTE, elf::PT_GNU_PROPERTY}, segment.p_type)) {
      segment.p_offset = note->second;
      segment.p_filesz = std::min(segment.p_filesz, contents.end - note->second);
    } else if (segment.p_type == elf::PT_LOAD &&
               segment.p_offset == 0) { // the headers and the notes
      segment.p_filesz = std::min(segment.p_filesz, contents.end);
    } else {
      // An offset should match its address within a page, but LLVM rejects one past the file's end.
      uint64_t inPage = segment.p_offset % std::max<uint64_t>(segment.p_align, 1);
      segment.p_offset = inPage <= leastSize ? inPage : 0;
      segment.p_filesz = 0;
    }
    writeProgramHeader(file, segment, headers);
  }
  contents.chunks.push_back({contents.programHeadersOffset, contents.own(std::move(headers))});
  return ElfOutput(std::move(contents));
}

ElfOutput layOutStrippedProgram(const ElfImage &image, StringRef debugFileName, uint32_t checksum) {
  assert(!image.file().isBigEndian() && image.outputs().size() == image.file().sections().size());
  FreeSpace space(image.file(), image.erasesOldContents());
  for (const ElfSection &section : image.file().sections())
    if (section.isDebugInfo() && space.isPinned(section))
      refuse(section.name + " is inside a loaded segment, so it cannot be removed");
  ElfContents contents(image);
  contents.smallestSize = 0;
  contents.keepLoadedBytes(space);
  removeDebugSections(contents);
  addDebugLink(contents, debugFileName, checksum);
  rewriteSectionNames(contents);
  return ElfOutput(std::move(contents));
}

std::string buildIdOf(const ElfFile &file) {
  for (const ElfSection &section : file.sections()) {
    if (section.header.sh_type != elf::SHT_NOTE || !section.isAllocated())
      continue;
    uint64_t alignment = section.header.sh_addralign == 8 ? 8 : 4;
    Cursor cursor({"a section of notes", section.stored});
    auto takePadded = [&](uint32_t size) {
      StringRef text = asText(cursor.bytes(size));
      cursor.skip(std::min<uint64_t>(-cursor.offset() % alignment, cursor.remaining()));
      return text;
    };
    while (cursor.remaining() >= sizeof(elf::Elf64_Nhdr)) {
      elf::Elf64_Nhdr note{cursor.u32(), cursor.u32(), cursor.u32()};
      StringRef owner = takePadded(note.n_namesz).rtrim('\0');
      StringRef value = takePadded(note.n_descsz);
      if (owner == "GNU" && note.n_type == elf::NT_GNU_BUILD_ID)
        return llvm::toHex(value, /*LowerCase=*/true);
    }
  }
  return "";
}

} // namespace dsymkit
