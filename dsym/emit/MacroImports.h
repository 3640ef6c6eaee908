// gcc gives each header's macros a table of their own, which every unit that includes the header
// imports. The first such unit writes the table, and the others point to that copy.
#pragma once

#include "emit/OutputUnit.h"

#include <map>

namespace dsymkit {

struct MacroImports {
  struct Table {
    uint64_t inputOffset;
    /// The position of the output unit that writes it, and the place in that unit's part.
    uint32_t owner;
    uint32_t start = 0;
  };

  /// Finds the tables, and sets `ownedMacroTables` of each unit.
  void collect(std::span<OutputUnit> units);

  /// In the order of their owners.
  std::vector<Table> tables;
  /// Their positions, by source and offset.
  std::map<std::pair<const Source *, uint64_t>, uint32_t> numbers;
};

} // namespace dsymkit
