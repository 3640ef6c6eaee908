#pragma once

#include "emit/Emit.h"
#include "strings/StringPool.h"

namespace dsymkit {

/// Where every unit's bytes, strings and shared DIEs go. It is all prefix sums.
class DwarfLayout {
public:
  /// The Apple tables end a list with string offset 0, so no string may be there.
  DwarfLayout(const Workers &workers, const EmittedUnits &emitted, size_t slotLimit,
              uint64_t firstString = 1);

  uint64_t sizeOf(Part part) const { return sizes[part]; }
  uint64_t startOf(size_t unit, Part part) const { return starts[unit][part]; }
  const StringPool &strings() const { return stringPool; }
  const StringPool &lineStrings() const { return lineStringPool; }

  /// Fills the holes of a unit. The caller has checked that every section fits in 32 bits.
  void fillHoles(size_t number, OutputUnit &unit) const;

private:
  uint32_t offsetOf(ForeignDie die) const;

  std::span<const OutputUnit> units;
  std::span<const MacroImports::Table> macroTables;
  std::vector<PerPart<uint64_t>> starts;
  PerPart<uint64_t> sizes{};
  StringPool stringPool, lineStringPool;
  /// In .debug_info, by slot. It is 0, where no DIE can be, for a slot that is not written.
  List<uint32_t> winnerOffsets;
};

} // namespace dsymkit
