#include "elf/ElfWriter.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <queue>

namespace dsymkit {
namespace {

/// A section or the section table, in need of an offset.
struct Unplaced {
  uint64_t *offset;
  uint64_t size;
  uint64_t alignment;
  size_t number;
};

/// Places what fits into the holes, and takes it off the list. The largest go first, so that what
/// is left unused of a hole is small.
void fillHoles(std::span<const FileRange> holes, std::vector<Unplaced> &unplaced) {
  if (holes.empty())
    return;
  auto isSmaller = [](FileRange a, FileRange b) {
    return std::pair(a.size(), b.begin) < std::pair(b.size(), a.begin);
  };
  std::priority_queue largest(isSmaller, std::vector(holes.begin(), holes.end()));
  std::ranges::sort(unplaced, {}, [](Unplaced each) { return std::pair(~each.size, each.number); });
  std::vector<Unplaced> rest;
  for (Unplaced each : unplaced) {
    FileRange hole = largest.top();
    uint64_t offset = llvm::alignTo(hole.begin, each.alignment);
    if (offset + each.size > hole.end) {
      rest.push_back(each);
      continue;
    }
    *each.offset = offset;
    largest.pop();
    largest.push({offset + each.size, hole.end});
  }
  unplaced = std::move(rest);
}

Buffer writeSectionTable(const ElfContents &contents) {
  const ElfFile &file = *contents.input;
  unsigned word = file.wordSize();
  size_t count = contents.sections.size();
  Buffer out;
  out.reserve(count * file.sectionHeaderSize() + sizeof(uint64_t));
  for (auto [number, output] : llvm::enumerate(contents.sections)) {
    elf::Elf64_Shdr header = output.header;
    if (number == 0) { // it holds the numbers that the file's header cannot
      header.sh_size = count < elf::SHN_LORESERVE ? 0 : count;
      header.sh_link = contents.namesNumber < elf::SHN_LORESERVE ? 0 : contents.namesNumber;
    }
    file.writeFields(out, {header.sh_name, header.sh_type}, 4);
    file.writeFields(out, {header.sh_flags, header.sh_addr, header.sh_offset, header.sh_size},
                     word);
    file.writeFields(out, {header.sh_link, header.sh_info}, 4);
    file.writeFields(out, {header.sh_addralign, header.sh_entsize}, word);
  }
  return out;
}

template <typename Header> Buffer writeFileHeader(const ElfContents &contents, uint64_t table) {
  const ElfFile &file = *contents.input;
  Buffer out;
  auto copyUpTo = [&](size_t field) { out.append(file.bytes().first(field).subspan(out.size())); };
  copyUpTo(offsetof(Header, e_phoff));
  file.writeFields(out, {contents.programHeadersOffset, table}, file.wordSize());
  copyUpTo(offsetof(Header, e_shnum));
  size_t count = contents.sections.size();
  SectionNumber names = contents.namesNumber;
  file.writeFields(out,
                   {count < elf::SHN_LORESERVE ? count : 0,
                    names < elf::SHN_LORESERVE ? names : SectionNumber(elf::SHN_XINDEX)},
                   2);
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

/// The image as a file in which everything that the loader maps stays where it is, and as it is,
/// but for the fields of the file's header that locate the section table.
ElfOutput layOutElf(const ElfImage &image) {
  FreeSpace space(image.file(), image.erasesOldContents());
  if (image.erasesOldContents())
    for (auto [old, output] : llvm::zip_first(image.file().sections(), image.outputs()))
      if (output.isChanged && old.isDebugInfo() && space.isPinned(old))
        refuse(old.name + " is inside a loaded segment, so its old contents cannot be removed");
  ElfContents contents(image);
  contents.keepLoadedBytes(space);
  return ElfOutput(std::move(contents));
}

} // namespace

ElfContents::ElfContents(const ElfImage &image)
    : input(&image.file()), sections(image.outputs()), namesNumber(input->sectionNamesNumber()),
      programHeadersOffset(input->programHeaders().begin), smallestSize(smallestFileSize(image)) {}

void ElfContents::keepLoadedBytes(const FreeSpace &space) {
  holes = space.holes;
  end = space.end;
  uint64_t next = input->fileHeaderSize();
  auto keepUpTo = [&](uint64_t offset) {
    chunks.push_back({next, input->bytes().first(offset).subspan(next)});
  };
  for (FileRange hole : holes) {
    keepUpTo(hole.begin);
    next = hole.end;
  }
  keepUpTo(end);
  for (auto [old, output] : llvm::zip_first(input->sections(), sections))
    output.isPlaced = (old.isAllocated() && !input->isRelocatable()) ||
                      (space.isPinned(old) && !output.isChanged);
}

ElfOutput::ElfOutput(ElfContents given) : contents(std::move(given)) {
  const ElfFile &file = *contents.input;
  uint64_t table = placeSections();
  if (!file.is64Bit() && fileSize > UINT32_MAX)
    refuse("the result is larger than the 4 GiB that a 32-bit ELF file can hold");
  std::vector<FileChunk> &chunks = contents.chunks;
  for (const ElfImage::Output &output : contents.sections)
    if (!output.isPlaced && !output.bytes.empty())
      chunks.push_back({output.header.sh_offset, output.bytes});
  chunks.push_back({table, contents.own(writeSectionTable(contents))});
  chunks.push_back(
      {0, contents.own(file.is64Bit() ? writeFileHeader<elf::Elf64_Ehdr>(contents, table)
                                      : writeFileHeader<elf::Elf32_Ehdr>(contents, table))});
  llvm::erase_if(chunks, [](FileChunk chunk) { return chunk.bytes.empty(); });
  std::ranges::sort(chunks, {}, &FileChunk::offset);
}

// Without holes, the sections keep their old order, and the section table comes last.
uint64_t ElfOutput::placeSections() {
  // What is not mapped from the file gains nothing from more.
  constexpr uint64_t maxAlignment = 4096;
  std::vector<Unplaced> unplaced;
  for (ElfImage::Output &output : contents.sections)
    if (!output.isPlaced && output.header.sh_type != elf::SHT_NULL)
      unplaced.push_back({&output.header.sh_offset, output.bytes.size(),
                          std::clamp<uint64_t>(output.header.sh_addralign, 1, maxAlignment),
                          unplaced.size()});
  std::ranges::sort(unplaced, {},
                    [](Unplaced each) { return std::pair(*each.offset, each.number); });
  uint64_t table = 0;
  unplaced.push_back({&table, contents.sections.size() * contents.input->sectionHeaderSize(),
                      contents.input->wordSize(), unplaced.size()});
  fillHoles(contents.holes, unplaced);
  fileSize = contents.end;
  for (Unplaced each : unplaced) {
    if (each.offset == &table)
      fileSize = std::max(fileSize, contents.smallestSize);
    *each.offset = llvm::alignTo(fileSize, each.alignment);
    if (each.size != 0)
      fileSize = *each.offset + each.size;
  }
  fileSize = std::max(fileSize, contents.smallestSize);
  return table;
}

void ElfOutput::keepChecksum(const Workers &workers) {
  Bytes trailer =
      contents.own(checksumTrailer(workers, contents.chunks, fileSize, contents.input->bytes()));
  if (!trailer.empty())
    contents.chunks.push_back({fileSize, trailer});
  fileSize += trailer.size();
}

void ElfOutput::write(const Workers &workers, FileRegion out) const {
  out.reserve(fileSize);
  writeChunks(workers, contents.chunks, out);
}

uint64_t rewrittenSizeOf(const ElfImage &image) {
  return image.isChanged() ? layOutElf(image).size() + checksumTrailerSize
                           : image.file().bytes().size();
}

uint64_t writeElf(const Workers &workers, const ElfImage &image, FileRegion out) {
  const ElfFile &file = image.file();
  if (!image.isChanged()) {
    out.write(0, file.bytes());
    return file.bytes().size();
  }
  ElfOutput output = layOutElf(image);
  if (!file.isRelocatable())
    output.keepChecksum(workers);
  output.write(workers, out);
  return output.size();
}

} // namespace dsymkit
