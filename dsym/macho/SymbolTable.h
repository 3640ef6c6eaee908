#pragma once

#include "fs/StagedFile.h"
#include "macho/Binary.h"
#include "strings/StringPool.h"

namespace dsymkit {

/// The dSYM's symbol table: the binary's, without the debug map and the undefined symbols. Equal
/// names, which local symbols often have, are written once.
class SymbolTable {
public:
  /// Empty if there is no binary.
  SymbolTable(const Workers &workers, const Binary *binary);

  uint32_t symbolCount() const { return symbols; }
  uint64_t symbolsSize() const { return symbols * recordSize; }
  uint64_t namesSize() const { return pool ? pool->end() : 0; }

  /// Writes the symbols, and their names right after them.
  void write(const Workers &workers, FileRegion out) const;

private:
  template <typename Visit> void forEachKept(size_t batch, Visit visit) const;

  const Binary *binary;
  size_t recordSize = 0;
  std::vector<SymbolRange> batches;
  // These two are by batch.
  std::vector<StringList> names;
  std::vector<uint64_t> firstSymbols;
  std::optional<StringPool> pool;
  uint64_t symbols = 0;
};

} // namespace dsymkit
