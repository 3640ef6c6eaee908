// An ELF file's headers. LLVM validates them; they are then widened to their 64-bit forms, in our
// own byte order.
#pragma once

#include "support/Buffer.h"
#include "support/Cursor.h"

#include "llvm/BinaryFormat/ELF.h"

#include <optional>
#include <vector>

namespace dsymkit {

namespace elf = llvm::ELF;

using SectionNumber = uint32_t;

struct FileRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  auto operator<=>(const FileRange &) const = default;
};

struct ElfSection {
  StringRef name;
  elf::Elf64_Shdr header;
  /// As they are in the file, so perhaps compressed.
  Bytes stored;

  bool isAllocated() const { return header.sh_flags & elf::SHF_ALLOC; }
  bool isRelocations() const {
    return header.sh_type == elf::SHT_REL || header.sh_type == elf::SHT_RELA ||
           header.sh_type == elf::SHT_CREL;
  }
  bool isDebugInfo() const { return name.starts_with(".debug_") && !isAllocated(); }
};

bool isElf(Bytes file);

class ElfFile {
public:
  explicit ElfFile(Bytes bytes);

  Bytes bytes() const { return file; }
  bool is64Bit() const { return file[elf::EI_CLASS] == elf::ELFCLASS64; }
  bool isBigEndian() const { return file[elf::EI_DATA] == elf::ELFDATA2MSB; }
  bool isRelocatable() const { return type == elf::ET_REL; }
  /// Its sections describe a program, but their contents are in another file.
  bool isSeparateDebugFile() const;

  const std::vector<ElfSection> &sections() const { return sectionList; }
  /// Throws if several sections have the name.
  std::optional<SectionNumber> find(StringRef name) const;
  /// Whether some section of this name has bytes in the file.
  bool hasContents(StringRef name) const;
  SectionNumber sectionNamesNumber() const { return namesSection; }

  const std::vector<elf::Elf64_Phdr> &segments() const { return segmentList; }
  FileRange programHeaders() const { return segmentTable; }
  FileRange sectionTable() const {
    return {tableOffset, tableOffset + sectionList.size() * sectionHeaderSize()};
  }

  unsigned wordSize() const { return is64Bit() ? 8 : 4; }
  size_t fileHeaderSize() const {
    return is64Bit() ? sizeof(elf::Elf64_Ehdr) : sizeof(elf::Elf32_Ehdr);
  }
  size_t sectionHeaderSize() const {
    return is64Bit() ? sizeof(elf::Elf64_Shdr) : sizeof(elf::Elf32_Shdr);
  }

  // Integers of `size` bytes in the file's byte order.
  uint64_t readField(Cursor &cursor, unsigned size) const {
    return inOtherOrder(cursor.sized(size), size);
  }
  void writeFields(Buffer &out, std::initializer_list<uint64_t> values, unsigned size) const {
    for (uint64_t value : values)
      out.sized(inOtherOrder(value, size), size);
  }

private:
  template <typename Format> void read();
  uint64_t inOtherOrder(uint64_t value, unsigned size) const {
    return isBigEndian() ? llvm::byteswap(value) >> (64 - 8 * size) : value;
  }

  Bytes file;
  uint16_t type = 0;
  std::vector<ElfSection> sectionList;
  SectionNumber namesSection = 0;
  std::vector<elf::Elf64_Phdr> segmentList;
  FileRange segmentTable;
  uint64_t tableOffset = 0;
};

} // namespace dsymkit
