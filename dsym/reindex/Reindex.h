// The entries of an index over DWARF that is already linked, whatever file format holds it.
#pragma once

#include "dwarf/LookupTables.h"
#include "index/EntryCollector.h"
#include "reindex/GdbSymbols.h"
#include "support/Workers.h"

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

  bool hasCodeAt(uint64_t address) const { return containsAddress(code, address); }
};

/// A unit that the index is to list.
struct ListedUnit {
  /// Its entries are yet to be filled in.
  IndexedUnit listing;
  /// Where its DIEs are: for a skeleton, in its split unit.
  const DebugInfo *info = nullptr;
  const Unit *unit = nullptr;
  /// For error messages. Empty for the file that is being indexed.
  StringRef file;
  /// For a split compile unit, its skeleton in the program.
  const Unit *skeleton = nullptr;

  enum Inclusion : uint8_t { Always, UnlessLldbLoses, Never };
  /// Whether .debug_names lists it. lldb reads any other unit itself.
  Inclusion inclusion = Always;
  /// Whether its entries refer to the entries of their parents.
  bool statesParents = true;
  /// Whether its entries follow those of the other units.
  bool comesLast = false;
};

/// Runs `work`, and names the unit's file in any Error that it throws.
template <typename Work> auto withContextOf(const ListedUnit &unit, Work work) {
  return unit.file.empty() ? work() : withContext(unit.file, work);
}

/// Lists a unit that holds its own DIEs.
ListedUnit listLocalUnit(const DebugInfo &info, const Unit &unit);

struct ScannedUnit {
  CollectedEntries collected;
  StringList strings;
  /// Then it has no entries.
  bool isLeftToLldb = false;
};

class Reindex {
public:
  /// Names become offsets in `strings`, followed by appendedStrings(). `forGdb` is empty, or has
  /// one for each unit, which the same pass fills in.
  Reindex(const Workers &workers, std::span<const ListedUnit> listed, const Liveness &live,
          Accelerator accelerator, Bytes strings, std::span<GdbScan> forGdb = {});

  /// What the table writers take.
  std::span<const IndexedUnit> units() const { return indexed; }
  Bytes appendedStrings() const { return appended.bytes(); }
  /// How many units were left out because lldb would lose inlined calls in them.
  size_t leftToLldb() const { return unitsLeftToLldb; }

private:
  void listUnits(std::span<const ListedUnit> listed, bool last);

  std::vector<ScannedUnit> scanned;
  std::vector<IndexedUnit> indexed;
  Buffer appended;
  size_t unitsLeftToLldb = 0;
};

/// The .gdb_index of a program. `scans` has one for each of `units`, which are all that the program
/// and its split files have.
Buffer buildGdbIndex(const Workers &workers, std::span<const ListedUnit> units,
                     std::span<const GdbScan> scans, const Liveness &live,
                     const AddressRangeSets &addressRanges, bool namesMain);

} // namespace dsymkit
