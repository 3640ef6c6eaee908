#pragma once

#include "fs/StagedFile.h"
#include "macho/Binary.h"
#include "support/Workers.h"

namespace dsymkit {

/// The dSYM's symbol table: the binary's, without the debug map and the undefined symbols.
class SymbolTable {
public:
  /// Empty if there is no binary.
  SymbolTable(const Workers &workers, const Binary *binary);

  uint32_t symbolCount() const { return symbols; }
  uint64_t symbolsSize() const { return symbols * recordSize; }
  uint64_t namesSize() const { return nameBytes; }

  /// Writes the symbols, and their names right after them.
  void write(const Workers &workers, FileRegion out) const;

private:
  struct Name {
    /// From the first name of its batch.
    uint32_t offset;
    uint32_t size;
  };

  template <typename Visit> void forEachKept(size_t batch, Visit visit) const;

  const Binary *binary;
  size_t recordSize = 0;
  std::vector<SymbolRange> batches;
  // These three are by batch.
  std::vector<std::vector<Name>> names;
  std::vector<uint64_t> firstSymbols, firstNames;
  uint64_t symbols = 0;
  uint64_t nameBytes = 0;
};

} // namespace dsymkit
