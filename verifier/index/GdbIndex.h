// Decodes .gdb_index, versions 7 to 9, and reports every fault that shows without reading a DIE.
#pragma once

#include "support/AddressSet.h"
#include "support/Findings.h"

#include <optional>

namespace dsymkit::verify {

struct GdbIndex {
  static constexpr std::string_view sectionName = ".gdb_index";

  struct CompileUnit {
    uint64_t offset;
    uint64_t size;
  };
  struct Address {
    uint64_t offset; // of this row, in the section
    AddressRange range;
    uint32_t unit; // a position in compileUnits
  };
  struct Entry {
    uint32_t unit; // compile units, then type units
    bool isFunction;
  };
  struct Symbol {
    uint64_t offset; // of its slot, in the section
    std::string_view name;
    uint32_t list; // a position in lists
  };

  std::vector<CompileUnit> compileUnits;
  std::vector<uint64_t> typeSignatures;
  std::vector<Address> addresses;
  std::vector<Symbol> symbols;
  std::vector<std::vector<Entry>> lists; // several symbols may share one
  /// Some symbols could not be decoded, so the absence of one proves nothing.
  bool isDamaged = false;
};

/// Nothing if the header is unusable.
std::optional<GdbIndex> decodeGdbIndex(std::string_view section, Findings &findings);

} // namespace dsymkit::verify
