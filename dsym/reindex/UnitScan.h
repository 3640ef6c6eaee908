// Finds the index entries of one unit that is already linked.
#pragma once

#include "dwarf/Lists.h"
#include "index/EntryCollector.h"
#include "reindex/GdbScan.h"

namespace dsymkit {

/// What decides whether a function or a variable is worth an entry.
struct Liveness {
  /// Where the program is, sorted and free of overlaps. An ELF linker keeps the DIEs of what it
  /// discards, and gives them an address outside, such as 0 or -1.
  llvm::SmallVector<AddressRange, 0> code, data;
  /// The DIEs that the old index listed, by offset, or nothing. dsymutil's parallel linker lists
  /// the constants inside functions, and those stay.
  std::vector<bool> listedBefore;
  /// The sections of an ELF file that are neither executable nor thread-local.
  llvm::SmallVector<AddressRange, 0> dataSections{};

  bool hasCodeAt(uint64_t address) const;
};

struct ScanReport {
  /// The unit has an inlined call that lldb finds by name only if no index lists the unit.
  bool hidesCallsFromLldb = false;
};

/// Shows each DIE of `unit` to `collector`, and to `forGdb` unless that is null.
ScanReport scanUnit(const DebugInfo &info, const Unit &unit, const Liveness &live,
                    EntryCollector &collector, GdbScan *forGdb);

} // namespace dsymkit
