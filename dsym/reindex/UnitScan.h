// Finds the index entries of one unit that is already linked.
#pragma once

#include "dwarf/Lists.h"
#include "index/EntryCollector.h"

namespace dsymkit {

/// Where a program's code and data are. An ELF linker keeps the DIEs of what it discards, and
/// gives them an address outside the program, such as 0 or -1.
struct LiveAddresses {
  /// Each is sorted, and free of overlaps.
  llvm::SmallVector<AddressRange, 0> code, data;

  /// For a dSYM, which describes nothing that was discarded.
  static LiveAddresses all() { return {{{0, UINT64_MAX}}, {{0, UINT64_MAX}}}; }
};

/// Shows `collector` each DIE of `unit`.
void scanUnit(const Unit &unit, const LiveAddresses &live, EntryCollector &collector);

} // namespace dsymkit
