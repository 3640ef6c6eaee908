// The output is a prefix of the input that holds all segments, then the other sections in their old
// order, then the section table.

#include "elf/ElfWriter.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace dsymkit {
namespace {

struct Piece {
  uint64_t offset;
  Bytes bytes;

  uint64_t end() const { return offset + bytes.size(); }
};

size_t sectionHeaderSize(const ElfFile &file) {
  return file.is64Bit() ? sizeof(elf::Elf64_Shdr) : sizeof(elf::Elf32_Shdr);
}

/// Where the bytes that must not move end.
uint64_t pinnedEnd(const ElfFile &file) {
  uint64_t end = file.headersEnd();
  if (file.isRelocatable())
    return end;
  // A separate debug file may keep the program's segments, whose offsets then mean nothing.
  if (!file.isSeparateDebugFile()) {
    if (file.segmentsEnd() > file.bytes().size())
      fail("a segment reaches past the end of the file");
    end = std::max(end, file.segmentsEnd());
  }
  for (const ElfSection &section : file.sections())
    if (section.isAllocated() && !section.stored.empty())
      end = std::max(end, section.header.sh_offset + section.stored.size());
  return end;
}

/// Where the prefix ends. Throws if laying out the rest again would lose or repeat any data.
uint64_t prefixEnd(const ElfFile &file) {
  uint64_t pinned = pinnedEnd(file);
  std::vector<Piece> pieces;
  for (const ElfSection &section : file.sections())
    if (!section.stored.empty())
      pieces.push_back({section.header.sh_offset, section.stored});
  uint64_t table = file.sectionTableOffset();
  pieces.push_back(
      {table, file.bytes().subspan(table, file.sections().size() * sectionHeaderSize(file))});
  pieces.push_back({file.bytes().size(), {}});
  llvm::erase_if(pieces,
                 [&](Piece piece) { return piece.end() <= pinned && !piece.bytes.empty(); });
  llvm::sort(pieces, [](Piece a, Piece b) { return a.offset < b.offset; });

  // What follows the last segment in its page is mapped too, and linkers fill it with traps.
  uint64_t prefix = pieces.size() == 1 ? pinned : std::max(pinned, pieces[0].offset);
  uint64_t next = std::min(prefix, pieces[0].offset);
  for (Piece piece : pieces) {
    if (piece.offset < next)
      fail("sections overlap at offset " + hex(piece.offset));
    if (asText(file.bytes()).slice(next, piece.offset).find_first_not_of('\0') != StringRef::npos)
      fail("the " + Twine(piece.offset - next) + " bytes at offset " + hex(next) +
           " belong to no section or segment, and would be lost");
    next = piece.end();
  }
  return prefix;
}

/// The sections that get a new offset, in order.
std::vector<SectionNumber> movingSections(const ElfImage &image, uint64_t prefix) {
  const ElfFile &file = image.file();
  std::vector<std::pair<uint64_t, SectionNumber>> order;
  for (auto [number, output] : llvm::enumerate(image.outputs())) {
    const elf::Elf64_Shdr &header = output.header;
    bool isLoaded = (header.sh_flags & elf::SHF_ALLOC) && !file.isRelocatable();
    bool isInPrefix = header.sh_offset + output.bytes.size() <= prefix && !output.isChanged;
    if (header.sh_type != elf::SHT_NULL && !isLoaded && !isInPrefix)
      order.emplace_back(number < file.sections().size() ? header.sh_offset : UINT64_MAX, number);
  }
  llvm::sort(order);
  auto numbers = llvm::make_second_range(order);
  return {numbers.begin(), numbers.end()};
}

Buffer writeSectionTable(const ElfImage &image, std::span<const uint64_t> offsets) {
  unsigned word = image.file().is64Bit() ? 8 : 4;
  size_t count = image.outputs().size();
  Buffer out;
  out.reserve(count * sectionHeaderSize(image.file()) + sizeof(uint64_t));
  for (auto [number, output] : llvm::enumerate(image.outputs())) {
    elf::Elf64_Shdr header = output.header;
    if (number == 0) // holds the count if the file's header cannot
      header.sh_size = count < elf::SHN_LORESERVE ? 0 : count;
    out.u32(header.sh_name);
    out.u32(header.sh_type);
    for (uint64_t field : {header.sh_flags, header.sh_addr, offsets[number], header.sh_size})
      out.sized(field, word);
    out.u32(header.sh_link);
    out.u32(header.sh_info);
    out.sized(header.sh_addralign, word);
    out.sized(header.sh_entsize, word);
  }
  return out;
}

template <typename Header> Buffer writeFileHeader(const ElfImage &image, Piece table) {
  auto header = load<Header>(image.file().bytes().data());
  header.e_shoff = table.offset;
  if (header.e_shoff != table.offset)
    fail("the result is larger than the 4 GiB that a 32-bit ELF file can hold");
  size_t count = image.outputs().size();
  header.e_shnum = count < elf::SHN_LORESERVE ? count : 0;
  Buffer out;
  out.write(header);
  return out;
}

/// GNU tools take a section for corrupt if it decompresses to over ten times the size of its file.
uint64_t smallestFileSize(const ElfImage &image) {
  uint64_t largest = 0;
  for (auto [number, output] : llvm::enumerate(image.outputs())) {
    // An unchanged section's size may be unchecked, so it asks for no more room than it had.
    uint64_t size = image.plainSize(number) / 10;
    largest = std::max(
        largest, output.isChanged ? size : std::min<uint64_t>(size, image.file().bytes().size()));
  }
  return largest;
}

/// Writes small neighbours together, because a system call for each would be most of the cost.
void writePieces(const Workers &workers, std::span<const Piece> pieces, FileRegion out) {
  constexpr uint64_t batchSize = 256 << 10;
  std::vector<std::span<const Piece>> batches;
  for (size_t first = 0, last = 1; first < pieces.size(); first = last++) {
    while (last < pieces.size() && pieces[last].end() - pieces[first].offset <= batchSize)
      ++last;
    batches.push_back(pieces.subspan(first, last - first));
  }
  workers.forEach(batches.size(), [&](size_t number) {
    std::span<const Piece> batch = batches[number];
    if (batch.size() == 1)
      return out.write(batch[0].offset, batch[0].bytes);
    Buffer joined;
    for (Piece piece : batch) {
      joined.zeros(piece.offset - batch[0].offset - joined.size());
      joined.append(piece.bytes);
    }
    out.write(batch[0].offset, joined.bytes());
  });
}

} // namespace

uint64_t writeElf(const Workers &workers, const ElfImage &image, FileRegion out) {
  // What is not mapped from the file gains nothing from more.
  constexpr uint64_t maxAlignment = 4096;
  const ElfFile &file = image.file();
  if (!image.isChanged()) {
    out.write(0, file.bytes());
    return file.bytes().size();
  }

  uint64_t prefix = prefixEnd(file);
  size_t headerSize = file.is64Bit() ? sizeof(elf::Elf64_Ehdr) : sizeof(elf::Elf32_Ehdr);
  std::vector<Piece> pieces{{0, {}}, {headerSize, file.bytes().first(prefix).subspan(headerSize)}};
  std::vector<uint64_t> offsets;
  for (const ElfImage::Output &output : image.outputs())
    offsets.push_back(output.header.sh_offset);
  for (SectionNumber number : movingSections(image, prefix)) {
    const ElfImage::Output &output = image.outputs()[number];
    uint64_t alignment = std::clamp<uint64_t>(output.header.sh_addralign, 1, maxAlignment);
    offsets[number] = llvm::alignTo(pieces.back().end(), alignment);
    if (!output.bytes.empty())
      pieces.push_back({offsets[number], output.bytes});
  }

  Buffer table = writeSectionTable(image, offsets);
  uint64_t contentsEnd = std::max(pieces.back().end(), smallestFileSize(image));
  pieces.push_back({llvm::alignTo(contentsEnd, file.is64Bit() ? 8 : 4), table.bytes()});
  Buffer header = file.is64Bit() ? writeFileHeader<elf::Elf64_Ehdr>(image, pieces.back())
                                 : writeFileHeader<elf::Elf32_Ehdr>(image, pieces.back());
  pieces[0].bytes = header.bytes();
  out.reserve(pieces.back().end());
  writePieces(workers, pieces, out);
  return pieces.back().end();
}

} // namespace dsymkit
