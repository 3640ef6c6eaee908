// The Mach-O file inside a dSYM. It repeats the binary's UUID, segments, symbols and __eh_frame,
// so that a debugger can match the two, and adds a __DWARF segment.
#pragma once

#include "macho/SymbolTable.h"
#include "support/Buffer.h"
#include "support/Warning.h"

namespace dsymkit {

/// Mach-O and 32-bit DWARF hold offsets in 32 bits.
struct OffsetLimit {
  /// The first offset that does not fit. Only tests lower it.
  uint64_t limit = uint64_t(1) << 32;
  bool allowsSectionHeaderOverflow = false;

  /// Throws if `offset` does not fit. `remedy` is a flag that would help, if there is one.
  void check(uint64_t offset, const Twine &what, StringRef remedy = "") const;
};

struct DwarfSectionSpec {
  std::string name;
  uint64_t size = 0;
  uint32_t alignmentLog2 = 0;
  /// Where it must be, because it holds pointers that are relative to its own address.
  std::optional<uint64_t> address{};
};

/// Swift's reflection sections that a linker may leave out of the program, for the dSYM to hold.
/// They open __DWARF, in this order.
inline constexpr std::array<StringRef, 3> reflectionSectionNames = {
    "__swift5_assocty", "__swift5_fieldmd", "__swift5_reflstr"};

class Companion {
public:
  /// `binary` may be null, or an earlier dSYM, whose own __DWARF is left out. Empty sections get
  /// no header.
  Companion(const Workers &workers, const Binary *binary, Architecture architecture,
            std::vector<DwarfSectionSpec> sections, OffsetLimit limit);

  uint64_t size() const { return std::max(fileSize, largestCodeSize()); }
  uint64_t sectionOffset(size_t section) const { return sectionOffsets[section]; }
  uint64_t sectionAddress(size_t section) const {
    return dwarfAddress + sectionOffsets[section] - dwarfOffset;
  }

  /// Sizes the file, and writes all but the contents of the __DWARF sections.
  void write(const Workers &workers, FileRegion out) const;

private:
  uint64_t largestCodeSize() const;
  void placeContents(OffsetLimit limit);
  void placeDwarfSections(OffsetLimit limit);
  void placeSegments(bool hasFixedAddress);
  std::vector<Segment> copySegments() const;
  Segment dwarfSegment() const;
  Buffer writeHeaders() const;

  const Binary *binary;
  Architecture architecture;
  std::vector<DwarfSectionSpec> sections;
  SymbolTable symbols;
  const macho::section_64 *ehFrame = nullptr;
  uint64_t symbolsOffset = 0, ehFrameOffset = 0, dwarfOffset = 0, fileSize = 0;
  uint64_t dwarfAddress = 0;
  /// Set if __LINKEDIT had to make room for __DWARF.
  std::optional<uint64_t> linkEditAddress;
  /// The numbers of the sections that are not empty, in the order of the file.
  std::vector<size_t> order;
  std::vector<uint64_t> sectionOffsets;
};

/// Writes one slice for each architecture through `writeSlice(number, region)`, which returns the
/// slice's size. Several slices get a universal header; each is written straight to its place.
/// The header has 64 bits if `fat64` asks for that, or else, with a warning, if a slice needs it.
[[nodiscard]] std::optional<Warning>
writeSlices(const StagedFile &file, std::span<const Architecture> architectures, bool fat64,
            OffsetLimit limit, llvm::function_ref<uint64_t(size_t, FileRegion)> writeSlice);

} // namespace dsymkit
