// Which bytes of an ELF file stay where they are when it is rewritten.
//
// A linker puts all that is loaded first, and the other sections after it. But patchelf appends a
// segment to the finished file, and Zig puts debug sections between segments:
//
//   | code, data | .debug_info .debug_str .symtab | patchelf's segment |
//                 <----------- a hole ----------->                     ^ end
//
// A segment cannot move. So the other sections are laid out anew, in the holes and from the end on.
#pragma once

#include "elf/ElfFile.h"

namespace dsymkit {

class FreeSpace {
public:
  /// Throws if data that belongs to no section or segment would be lost. Such data stays if it is
  /// before the last segment, unless `dropsStrayData`: it may be the remains of old debug info.
  FreeSpace(const ElfFile &file, bool dropsStrayData);

  /// Whether a section, or a part of it, is in what the loader maps.
  bool isPinned(const ElfSection &section) const;

  /// In order. All other bytes before `end` stay as they are.
  std::vector<FileRange> holes;
  uint64_t end = 0;
  /// Whether a hole has data in it that belongs to no section.
  bool coversStrayData = false;

private:
  bool overlapsPinned(FileRange range) const;

  /// Sorted, and free of overlaps.
  std::vector<FileRange> pinned;
};

} // namespace dsymkit
