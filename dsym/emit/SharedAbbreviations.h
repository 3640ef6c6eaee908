// lldb parses every abbreviation table when it opens a file, so units share one. But they are
// written at the same time, and the size of a code moves every DIE after it. So the commonest codes
// are settled beforehand, from a sample of the input. A unit numbers its other abbreviations
// itself, and those are renumbered once all units are done. A unit whose codes would change size by
// that starts a new table.
#pragma once

#include "emit/OutputUnit.h"
#include "support/Workers.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

class SharedAbbreviations {
public:
  SharedAbbreviations(const Workers &workers, std::span<const OutputUnit> units);

  /// 0 unless the declaration has a one-byte code in every unit.
  uint32_t commonCodeOf(llvm::StringRef declaration) const { return codes.lookup(declaration); }
  /// A unit's own codes follow these.
  uint32_t commonCount() const { return count; }
  /// In a link with stretches, these are all the codes that are not common.
  static constexpr uint32_t twoByteCodes = (1 << 14) - (1 << 7);

  /// Writes the units' parts of .debug_abbrev, and gives each unit its table and `sharedCodes`.
  void writeTables(std::span<OutputUnit> units) const;

private:
  llvm::StringMap<uint32_t> codes;
  uint32_t count = 0;
  Buffer commonDeclarations;
};

/// Replaces a unit's own codes by its `sharedCodes`.
void renumberAbbreviations(OutputUnit &unit);

} // namespace dsymkit
