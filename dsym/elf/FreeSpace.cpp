#include "elf/FreeSpace.h"

#include "elf/Checksum.h"
#include "support/Sort.h"

#include "llvm/ADT/STLExtras.h"

namespace dsymkit {
namespace {

FileRange rangeOf(const ElfSection &section) {
  return {section.header.sh_offset, section.header.sh_offset + section.stored.size()};
}

std::vector<FileRange> loadedRangesOf(const ElfFile &file) {
  std::vector<FileRange> ranges{{0, file.fileHeaderSize()}, file.programHeaders()};
  // A separate debug file may keep the program's segments, whose offsets then mean nothing.
  if (!file.isRelocatable() && !file.isSeparateDebugFile()) {
    for (const elf::Elf64_Phdr &segment : file.segments()) {
      uint64_t end = llvm::SaturatingAdd(segment.p_offset, segment.p_filesz);
      if (segment.p_filesz != 0 && end > file.bytes().size())
        fail("a segment reaches past the end of the file");
      ranges.push_back({segment.p_offset, end});
    }
  }
  for (const ElfSection &section : file.sections())
    if (section.isAllocated() && !file.isRelocatable())
      ranges.push_back(rangeOf(section));
  coalesce(ranges);
  return ranges;
}

/// Whether the bytes are zeros, perhaps around what an earlier run added for the checksum.
bool isPadding(Bytes bytes) {
  StringRef text = asText(bytes).ltrim('\0');
  if (text.starts_with(checksumTag))
    text = text.substr(checksumTrailerSize).ltrim('\0');
  return text.empty();
}

} // namespace

FreeSpace::FreeSpace(const ElfFile &file, bool dropsStrayData) : pinned(loadedRangesOf(file)) {
  std::vector<FileRange> others{file.sectionTable()};
  for (const ElfSection &section : file.sections())
    if (!section.stored.empty())
      others.push_back(rangeOf(section));
  // What is partly loaded stays whole.
  auto movable = llvm::partition(others, [&](FileRange range) { return overlapsPinned(range); });
  pinned.insert(pinned.end(), others.begin(), movable);
  coalesce(pinned);

  std::vector<std::pair<FileRange, bool>> parts;
  for (FileRange range : llvm::make_range(movable, others.end()))
    parts.emplace_back(range, true);
  for (FileRange range : pinned)
    parts.emplace_back(range, false);
  llvm::sort(parts);

  uint64_t next = 0;
  auto gapBefore = [&](uint64_t offset) { return file.bytes().first(offset).subspan(next); };
  auto requirePaddingBefore = [&](uint64_t offset) {
    if (!isPadding(gapBefore(offset)))
      refuse("the " + Twine(offset - next) + " bytes at offset " + hex(next) +
             " belong to no section or segment, and would be lost");
  };
  std::optional<uint64_t> holeBegin;
  auto endHole = [&](uint64_t offset) { holes.push_back({*std::exchange(holeBegin, {}), offset}); };
  for (auto [range, isMovable] : parts) {
    if (range.begin < next)
      fail("sections overlap at offset " + hex(range.begin));
    bool isBeforeSegment = next < pinned.back().end;
    if (isBeforeSegment && dropsStrayData) {
      if (isMovable && !holeBegin)
        holeBegin = next;
      coversStrayData |= holeBegin && !isPadding(gapBefore(range.begin));
    } else if (holeBegin && !isBeforeSegment) {
      requirePaddingBefore(range.begin);
    } else if (holeBegin && !isPadding(gapBefore(range.begin))) {
      endHole(next);
    }
    // What follows a segment in its page is mapped too, and linkers fill it with traps. So a hole
    // begins only where a section does.
    if (isMovable && !holeBegin)
      holeBegin = range.begin;
    else if (!isMovable && holeBegin)
      endHole(range.begin);
    next = range.end;
  }
  requirePaddingBefore(file.bytes().size());
  end = holeBegin.value_or(next);
}

bool FreeSpace::isPinned(const ElfSection &section) const {
  return !section.stored.empty() && overlapsPinned(rangeOf(section));
}

bool FreeSpace::overlapsPinned(FileRange range) const {
  auto found =
      llvm::partition_point(pinned, [&](FileRange each) { return each.end <= range.begin; });
  return found != pinned.end() && found->begin < range.end;
}

} // namespace dsymkit
