// The source file that each DIE is declared in.
#pragma once

#include "size/DieTable.h"

namespace dsymkit::sizes {

/// The row of a unit, named by the path of its main file.
RowId rowOfUnit(const Unit &unit, Report &report);

class SourceFiles {
public:
  SourceFiles(const DieTable &dies, Report &report);

  /// A DIE that names no file takes that of its origin, of what it points to, or of its parent.
  RowId fileOf(DieIndex die) {
    return files.get(die, [&] { return findFile(die); });
  }

private:
  RowId findFile(DieIndex index);
  void readTable(const Unit &unit);

  const DieTable &dies;
  Report &report;
  RowId noFile;
  DieMemo<RowId> files;
  /// The rows of a line table's files, by the table's offset.
  std::map<uint64_t, std::vector<RowId>> tables;
};

} // namespace dsymkit::sizes
