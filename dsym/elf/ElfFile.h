// A little-endian ELF file's headers. LLVM validates them; those of 32-bit files are then widened
// to their 64-bit forms.
#pragma once

#include "support/Cursor.h"

#include "llvm/BinaryFormat/ELF.h"

#include <optional>
#include <vector>

namespace dsymkit {

namespace elf = llvm::ELF;

using SectionNumber = uint32_t;

struct ElfSection {
  StringRef name;
  elf::Elf64_Shdr header;
  /// As they are in the file, so perhaps compressed.
  Bytes stored;

  bool isAllocated() const { return header.sh_flags & elf::SHF_ALLOC; }
  bool isDebugInfo() const { return name.starts_with(".debug_") && !isAllocated(); }
};

bool isElf(Bytes file);

class ElfFile {
public:
  explicit ElfFile(Bytes bytes);

  Bytes bytes() const { return file; }
  bool is64Bit() const { return file[elf::EI_CLASS] == elf::ELFCLASS64; }
  bool isRelocatable() const { return type == elf::ET_REL; }
  /// Its sections describe a program, but their contents are in another file.
  bool isSeparateDebugFile() const;

  const std::vector<ElfSection> &sections() const { return sectionList; }
  /// Throws if several sections have the name.
  std::optional<SectionNumber> find(StringRef name) const;
  /// Whether some section of this name has bytes in the file.
  bool hasContents(StringRef name) const;
  SectionNumber sectionNamesNumber() const { return namesSection; }

  uint64_t sectionTableOffset() const { return tableOffset; }
  /// Where the file's header and the program headers end.
  uint64_t headersEnd() const { return endOfHeaders; }
  /// Where the last segment ends in the file.
  uint64_t segmentsEnd() const { return endOfSegments; }

private:
  template <typename Format> void read();

  Bytes file;
  uint16_t type = 0;
  std::vector<ElfSection> sectionList;
  SectionNumber namesSection = 0;
  uint64_t tableOffset = 0, endOfHeaders = 0, endOfSegments = 0;
};

} // namespace dsymkit
