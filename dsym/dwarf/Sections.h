#pragma once

#include "support/Cursor.h"

#include "llvm/BinaryFormat/Dwarf.h"

#include <atomic>

namespace dsymkit {

using namespace llvm::dwarf;

/// The DWARF sections of one input, whatever file format held them.
struct DwarfSections {
  Section info{".debug_info"};
  Section abbrev{".debug_abbrev"};
  Section str{".debug_str"};
  Section strOffsets{".debug_str_offsets"};
  Section lineStr{".debug_line_str"};
  Section line{".debug_line"};
  Section addr{".debug_addr"};
  Section ranges{".debug_ranges"};
  Section rnglists{".debug_rnglists"};
  Section loc{".debug_loc"};
  Section loclists{".debug_loclists"};
  Section macinfo{".debug_macinfo"};
  Section macro{".debug_macro"};
  Section frame{".debug_frame"};
  /// If DWARF 4's .debug_types has been appended to `info`, where it starts.
  uint64_t typesStart = UINT64_MAX;

  /// Unless it is null, the readers of long lists count their entries off from it, and throw once
  /// it is used up. A list that many units share would otherwise take quadratic time.
  std::atomic<int64_t> *listAllowance = nullptr;

  template <typename Self> static auto allOf(Self &of) {
    return std::array{&of.info,     &of.abbrev,  &of.str,    &of.strOffsets, &of.lineStr,
                      &of.line,     &of.addr,    &of.ranges, &of.rnglists,   &of.loc,
                      &of.loclists, &of.macinfo, &of.macro,  &of.frame};
  }
  auto all() { return allOf(*this); }
  uint64_t size() const {
    uint64_t total = 0;
    for (const Section *section : allOf(*this))
      total += section->size();
    return total;
  }
};

/// What the sizes of forms depend on.
struct Encoding {
  uint16_t version = 0;
  uint8_t addressSize = 0;
  uint8_t offsetSize = 4;

  uint8_t refAddrSize() const { return version == 2 ? addressSize : offsetSize; }
  auto operator<=>(const Encoding &) const = default;
};

/// Splits off one length-prefixed contribution, such as a unit or a line table.
inline Cursor takeContribution(Cursor &cursor, uint8_t &offsetSize) {
  uint64_t length = cursor.u32();
  offsetSize = length == DW_LENGTH_DWARF64 ? 8 : 4;
  return cursor.take(offsetSize == 8 ? cursor.u64() : length);
}

} // namespace dsymkit
