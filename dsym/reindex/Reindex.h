// The entries of an index over DWARF that is already linked, whatever file format holds it.
#pragma once

#include "reindex/NameOffsets.h"
#include "reindex/UnitScan.h"

namespace dsymkit {

/// A unit that the index is to list.
struct ListedUnit {
  /// Its entries are yet to be filled in.
  IndexedUnit listing;
  /// Where its DIEs are: for a skeleton, in its split unit.
  const DebugInfo *info = nullptr;
  const Unit *unit = nullptr;
  /// For error messages. Empty for the file that is being indexed.
  StringRef file;
};

/// Lists a unit that holds its own DIEs.
ListedUnit listLocalUnit(const DebugInfo &info, const Unit &unit);

class Reindex {
public:
  /// Names become offsets in `strings`, followed by appendedStrings().
  Reindex(const Workers &workers, std::span<const ListedUnit> listed, const Liveness &live,
          Accelerator accelerator, Bytes strings);

  /// What the table writers take.
  std::span<const IndexedUnit> units() const { return indexed; }
  Bytes appendedStrings() const { return appended.bytes(); }

private:
  std::vector<ScannedUnit> scanned;
  std::vector<IndexedUnit> indexed;
  Buffer appended;
};

} // namespace dsymkit
