// A thin Mach-O file. LLVM validates the load commands; symbols and relocations, of which there
// are millions, are then read in place.
#pragma once

#include "dwarf/Sections.h"

#include "llvm/BinaryFormat/MachO.h"

#include <memory>
#include <vector>

namespace llvm::object {
class MachOObjectFile;
} // namespace llvm::object

namespace dsymkit {

namespace macho = llvm::MachO;

struct Architecture {
  uint32_t cpuType = 0;
  uint32_t cpuSubtype = 0;

  static Architecture fromTriple(StringRef triple);
  static bool isKnownName(StringRef name);
  /// As -arch spells it.
  std::string name() const;
  std::string triple() const;
  /// One name for a processor and its variants, such as aarch64 for arm64 and arm64e.
  std::string family() const;
  /// The name that LLVM gives the processor and its variant: aarch64 for arm64, but arm64e for
  /// arm64e.
  std::string variant() const;
  bool is64Bit() const { return cpuType & macho::CPU_ARCH_ABI64; }
};

struct Slice {
  Architecture architecture;
  Bytes bytes;
};

/// The parts of a universal file, or nothing if the file is not one.
std::vector<Slice> universalSlices(Bytes file);

using Symbol = macho::nlist_64;

/// Headers of 32-bit files are widened to their 64-bit forms.
struct Segment {
  macho::segment_command_64 header;
  std::vector<macho::section_64> sections;
};

/// A name field of 16 bytes, which need not end in a zero.
inline StringRef fixedName(const char (&field)[16]) { return {field, strnlen(field, 16)}; }

/// `__debug_str_offs` for `.debug_str_offsets`.
std::string machOSectionName(StringRef dwarfName);

class MachOFile {
public:
  explicit MachOFile(Bytes bytes);
  MachOFile(MachOFile &&) noexcept;
  MachOFile &operator=(MachOFile &&) noexcept;
  ~MachOFile();

  Bytes bytes() const { return file; }
  Architecture architecture() const { return cpu; }
  uint32_t fileType() const;
  const std::vector<Segment> &segments() const { return segmentList; }
  /// The bytes of each load command of a kind.
  std::vector<Bytes> commands(uint32_t kind) const;

  const macho::section_64 *findSection(StringRef segment, StringRef name) const;
  /// Symbols and relocations count sections from 1. Null if there is no such section.
  const macho::section_64 *sectionNumbered(uint32_t number) const;
  Bytes contents(const macho::section_64 &section) const;
  /// From an address to the end of its section. Empty if the file has no bytes there.
  Bytes bytesAt(uint64_t address) const;
  /// The contents of a section of __DWARF. Empty if there is no such section.
  Bytes dwarfSection(StringRef name) const;
  DwarfSections dwarfSections() const;

  uint32_t symbolCount() const { return symbols; }
  Symbol symbol(uint32_t index) const {
    if (is64Bit)
      return load<Symbol>(symbolTable + index * sizeof(Symbol));
    auto narrow = load<macho::nlist>(symbolTable + index * sizeof(macho::nlist));
    return {narrow.n_strx, narrow.n_type, narrow.n_sect, uint16_t(narrow.n_desc), narrow.n_value};
  }
  StringRef nameOf(const Symbol &symbol) const {
    return symbol.n_strx ? Cursor(strings, symbol.n_strx).string() : StringRef();
  }
  Bytes symbolNames() const { return strings.bytes; }
  /// Names are in no useful order, so a loop over symbols asks for one some way ahead.
  void prefetchNameAfter(uint32_t current) const {
    uint32_t index = current + 12;
    if (index < symbols && symbol(index).n_strx < strings.size())
      prefetchText(&strings.bytes[symbol(index).n_strx]);
  }

  void checkName(const Symbol &symbol) const {
    if (symbol.n_strx >= strings.size() && symbol.n_strx != 0) [[unlikely]]
      fail("a symbol's name is outside the string table");
  }

private:
  void readSegments();

  Bytes file;
  std::unique_ptr<llvm::object::MachOObjectFile> object;
  Architecture cpu;
  bool is64Bit;
  std::vector<Segment> segmentList;
  const uint8_t *symbolTable = nullptr;
  uint32_t symbols = 0;
  Section strings{"the symbol names"};
};

inline bool isStab(const Symbol &symbol) { return symbol.n_type & macho::N_STAB; }
inline bool isUndefined(const Symbol &symbol) {
  return !isStab(symbol) && (symbol.n_type & macho::N_TYPE) == macho::N_UNDF;
}
inline bool isCommon(const Symbol &symbol) { return isUndefined(symbol) && symbol.n_value != 0; }
inline bool isInSection(const Symbol &symbol) {
  return !isStab(symbol) && (symbol.n_type & macho::N_TYPE) == macho::N_SECT;
}

/// Every slice of a universal file, or the one of a thin file.
std::vector<MachOFile> openSlices(Bytes file);

} // namespace dsymkit
