#include "macho/Companion.h"

#include "llvm/Support/MathExtras.h"

namespace dsymkit {
namespace {

constexpr uint64_t pageSize = 4096;
/// LC_TARGET_TRIPLE, which is newer than the headers of LLVM 22.
constexpr uint32_t targetTripleCommand = 0x39;

uint64_t toPage(uint64_t offset) { return llvm::alignTo(offset, pageSize); }

void setName(char (&field)[16], StringRef name) { llvm::copy(name.take_front(16), field); }

void writeSegment(Buffer &out, const Segment &segment, bool is64Bit) {
  // The two widths differ only in the size of addresses, and in one reserved field.
  unsigned word = is64Bit ? 8 : 4;
  const macho::segment_command_64 &header = segment.header;
  size_t start = out.size();
  out.u32(is64Bit ? macho::LC_SEGMENT_64 : macho::LC_SEGMENT);
  out.u32(0);
  out.write(header.segname);
  for (uint64_t field : {header.vmaddr, header.vmsize, header.fileoff, header.filesize})
    out.sized(field, word);
  for (uint32_t field :
       {header.maxprot, header.initprot, uint32_t(segment.sections.size()), header.flags})
    out.u32(field);
  for (const macho::section_64 &section : segment.sections) {
    out.write(section.sectname);
    out.write(section.segname);
    out.sized(section.addr, word);
    out.sized(section.size, word);
    for (uint32_t field : {section.offset, section.align, 0U, 0U, section.flags, section.reserved1,
                           section.reserved2})
      out.u32(field);
    out.zeros(word - 4);
  }
  store<uint32_t>(out.at(start + 4), out.size() - start);
}

/// After the last segment, or else in the first gap that is large enough.
uint64_t findFreeAddresses(std::span<const Segment> segments, uint64_t size, uint64_t highest) {
  std::vector<std::pair<uint64_t, uint64_t>> used;
  for (const Segment &segment : segments)
    used.emplace_back(segment.header.vmaddr,
                      llvm::SaturatingAdd(segment.header.vmaddr, segment.header.vmsize));
  llvm::sort(used);
  uint64_t end = 0;
  std::optional<uint64_t> gap;
  for (auto [begin, segmentEnd] : used) {
    if (!gap && begin > end && begin - end >= size + pageSize)
      gap = toPage(end);
    end = std::max(end, segmentEnd);
  }
  if (size + pageSize <= highest && end <= highest - size - pageSize)
    return toPage(end);
  if (!gap)
    fail("the binary leaves no address range for the __DWARF segment");
  return *gap;
}

/// Sections with an address come first, then those for reflection, then the rest.
std::pair<uint64_t, size_t> rankOf(const DwarfSectionSpec &section) {
  return {section.address.value_or(UINT64_MAX),
          llvm::find(reflectionSectionNames, section.name) - reflectionSectionNames.begin()};
}

} // namespace

void OffsetLimit::check(uint64_t offset, const Twine &what, StringRef remedy) const {
  if (offset >= limit)
    fail(what + " reaches offset " + hex(offset) + ", but offsets must stay below " + hex(limit) +
         (remedy.empty() ? "" : "; see ") + remedy);
}

Companion::Companion(const Workers &workers, const Binary *binary, Architecture architecture,
                     std::vector<DwarfSectionSpec> sections, OffsetLimit limit)
    : binary(binary), architecture(architecture), sections(std::move(sections)),
      symbols(workers, binary), sectionOffsets(this->sections.size()) {
  if (binary)
    ehFrame = binary->file().findSection("__TEXT", "__eh_frame");
  // A dSYM that is linked again may have the header without the contents.
  if (ehFrame && ehFrame->offset == 0)
    ehFrame = nullptr;
  for (auto [number, section] : llvm::enumerate(this->sections))
    if (section.size != 0)
      order.push_back(number);
  llvm::sort(order, [&](size_t a, size_t b) {
    return std::pair(rankOf(this->sections[a]), a) < std::pair(rankOf(this->sections[b]), b);
  });
  placeContents(limit);
}

/// LLVM cuts a section to the size of the file that has its header, even one without contents, and
/// llvm-gsymutil then drops the functions past the cut. So zeros pad a dSYM to the size of its
/// code. A dSYM that is rewritten is not padded past its old size, since it must not grow for that.
uint64_t Companion::largestCodeSize() const {
  constexpr uint64_t largestCredible = uint64_t(1) << 31;
  uint64_t largest = 0;
  if (binary)
    for (const Segment &segment : binary->file().segments())
      for (const macho::section_64 &section : segment.sections)
        if ((section.flags & macho::S_ATTR_PURE_INSTRUCTIONS) && section.size <= largestCredible)
          largest = std::max(largest, section.size);
  bool isRewritten = binary && binary->file().fileType() == macho::MH_DSYM;
  return isRewritten ? std::min<uint64_t>(largest, binary->file().bytes().size()) : largest;
}

void Companion::placeContents(OffsetLimit limit) {
  // The headers' size does not depend on the offsets in them.
  symbolsOffset = toPage(writeHeaders().size());
  ehFrameOffset = toPage(symbolsOffset + symbols.symbolsSize() + symbols.namesSize());
  limit.check(ehFrameOffset, "the symbol table");
  fileSize = dwarfOffset =
      toPage(ehFrameOffset + (ehFrame ? binary->file().contents(*ehFrame).size() : 0));
  bool hasFixedAddress = !order.empty() && sections[order.front()].address;
  if (hasFixedAddress)
    dwarfAddress = llvm::alignDown(*sections[order.front()].address, pageSize);
  placeDwarfSections(limit);
  placeSegments(hasFixedAddress);
}

void Companion::placeDwarfSections(OffsetLimit limit) {
  for (size_t i : order) {
    const DwarfSectionSpec &section = sections[i];
    sectionOffsets[i] = section.address
                            ? llvm::SaturatingAdd(dwarfOffset, *section.address - dwarfAddress)
                            : llvm::alignTo(fileSize, uint64_t(1) << section.alignmentLog2);
    if (sectionOffsets[i] < fileSize)
      fail(section.name + " overlaps another section");
    if (!limit.allowsSectionHeaderOverflow || section.address)
      limit.check(sectionOffsets[i], "the start of " + section.name,
                  "--allow-section-header-offset-overflow");
    fileSize = sectionOffsets[i] + section.size;
  }
}

void Companion::placeSegments(bool hasFixedAddress) {
  uint64_t highest = architecture.is64Bit() ? UINT64_MAX : UINT32_MAX;
  std::vector<Segment> segments = copySegments();
  uint64_t dwarfSize = toPage(fileSize - dwarfOffset);
  if (!hasFixedAddress) {
    dwarfAddress = findFreeAddresses(segments, dwarfSize, highest);
    return;
  }
  // Our symbol table may be larger than the one that it replaces, and nothing points into it.
  segments.push_back(dwarfSegment());
  for (const auto &[header, _] : segments)
    if (fixedName(header.segname) == "__LINKEDIT" && header.vmaddr < dwarfAddress + dwarfSize &&
        dwarfAddress < header.vmaddr + header.vmsize)
      linkEditAddress = findFreeAddresses(segments, header.vmsize, highest);
}

std::vector<Segment> Companion::copySegments() const {
  std::vector<Segment> copies;
  if (!binary)
    return copies;
  for (Segment segment : binary->file().segments()) {
    macho::segment_command_64 &header = segment.header;
    StringRef name = fixedName(header.segname);
    if (name == "__DWARF")
      continue;
    header.fileoff = header.filesize = 0;
    if (name == "__LINKEDIT") {
      header.fileoff = symbolsOffset;
      header.filesize = symbols.symbolsSize() + symbols.namesSize();
      header.vmsize = toPage(header.filesize);
      header.vmaddr = linkEditAddress.value_or(header.vmaddr);
    }
    for (macho::section_64 &section : segment.sections) {
      section.offset = 0;
      if (ehFrame && name == "__TEXT" && fixedName(section.sectname) == "__eh_frame") {
        header.fileoff = section.offset = ehFrameOffset;
        header.filesize = section.size;
      }
    }
    copies.push_back(std::move(segment));
  }
  return copies;
}

Segment Companion::dwarfSegment() const {
  Segment segment{};
  macho::segment_command_64 &header = segment.header;
  setName(header.segname, "__DWARF");
  header.fileoff = dwarfOffset;
  header.filesize = fileSize - dwarfOffset;
  header.vmsize = toPage(header.filesize);
  header.vmaddr = dwarfAddress;
  header.initprot = macho::VM_PROT_READ | macho::VM_PROT_WRITE;
  header.maxprot = header.initprot | macho::VM_PROT_EXECUTE;
  for (size_t i : order) {
    macho::section_64 &section = segment.sections.emplace_back();
    setName(section.sectname, sections[i].name);
    setName(section.segname, "__DWARF");
    section.addr = sectionAddress(i);
    section.size = sections[i].size;
    section.offset = sectionOffsets[i];
    section.align = sections[i].alignmentLog2;
  }
  return segment;
}

Buffer Companion::writeHeaders() const {
  Buffer commands;
  uint32_t count = 0;
  if (binary) {
    for (Bytes uuid : binary->file().commands(macho::LC_UUID)) {
      commands.append(uuid);
      ++count;
    }
    std::vector<Bytes> triples = binary->file().commands(targetTripleCommand);
    if (triples.size() > 1)
      fail("the binary has more than one LC_TARGET_TRIPLE");
    for (Bytes triple : triples) {
      commands.append(triple);
      ++count;
    }
    for (Bytes command : binary->file().commands(macho::LC_BUILD_VERSION)) {
      auto version = load<macho::build_version_command>(command.data());
      version.cmdsize = sizeof version;
      version.ntools = 0;
      commands.write(version);
      ++count;
    }
    commands.write(macho::symtab_command{macho::LC_SYMTAB, sizeof(macho::symtab_command),
                                         uint32_t(symbolsOffset), symbols.symbolCount(),
                                         uint32_t(symbolsOffset + symbols.symbolsSize()),
                                         uint32_t(symbols.namesSize())});
    ++count;
  }
  bool is64Bit = architecture.is64Bit();
  std::vector<Segment> segments = copySegments();
  segments.push_back(dwarfSegment());
  for (const Segment &segment : segments)
    writeSegment(commands, segment, is64Bit);

  Buffer out;
  out.write(macho::mach_header{is64Bit ? macho::MH_MAGIC_64 : macho::MH_MAGIC, architecture.cpuType,
                               architecture.cpuSubtype, macho::MH_DSYM,
                               uint32_t(count + segments.size()), uint32_t(commands.size()), 0});
  out.zeros(is64Bit ? 4 : 0);
  out.append(commands.bytes());
  return out;
}

void Companion::write(const Workers &workers, FileRegion out) const {
  out.reserve(fileSize);
  if (uint8_t zero = 0; size() > fileSize) // the padding before it takes no room on the disk
    out.write(size() - 1, {&zero, 1});
  out.write(0, writeHeaders().bytes());
  symbols.write(workers, out.from(symbolsOffset));
  if (ehFrame)
    out.write(ehFrameOffset, binary->file().contents(*ehFrame));
  if (binary)
    binary->releaseNames();
}

std::optional<Warning> writeSlices(const StagedFile &file,
                                   std::span<const Architecture> architectures, bool fat64,
                                   OffsetLimit limit,
                                   llvm::function_ref<uint64_t(size_t, FileRegion)> writeSlice) {
  if (architectures.size() == 1) {
    writeSlice(0, {&file, 0});
    return std::nullopt;
  }
  constexpr uint32_t alignmentLog2 = 5;
  std::vector<macho::fat_arch_64> slices;
  std::optional<Warning> warning;
  // Either kind of header fits before the first slice.
  uint64_t end = sizeof(macho::fat_header) + architectures.size() * sizeof(macho::fat_arch_64);
  for (auto [number, architecture] : llvm::enumerate(architectures)) {
    uint64_t start = llvm::alignTo(end, 1 << alignmentLog2);
    uint64_t size = writeSlice(number, {&file, start});
    end = start + size;
    slices.push_back(
        {architecture.cpuType, architecture.cpuSubtype, start, size, alignmentLog2, 0});
    if (!fat64 && std::max(start, size) >= limit.limit) {
      fat64 = true;
      warning.emplace(WarningId::Fat64,
                      "the " + architecture.name() + " slice reaches past " + hex(limit.limit) +
                          ", so the universal header has 64 bits, which older tools cannot read");
    }
  }

  Buffer header;
  auto writeBigEndian = [&](auto record) {
    macho::swapStruct(record);
    header.write(record);
  };
  writeBigEndian(
      macho::fat_header{fat64 ? macho::FAT_MAGIC_64 : macho::FAT_MAGIC, uint32_t(slices.size())});
  for (const macho::fat_arch_64 &slice : slices)
    if (fat64)
      writeBigEndian(slice);
    else
      writeBigEndian(macho::fat_arch{slice.cputype, slice.cpusubtype, uint32_t(slice.offset),
                                     uint32_t(slice.size), slice.align});
  file.write(0, header.bytes());
  return warning;
}

} // namespace dsymkit
