#pragma once

#include "fs/MappedFile.h"
#include "macho/MachOFile.h"

#include "llvm/ADT/DenseMap.h"

#include <mutex>
#include <optional>

namespace dsymkit {

struct SymbolRange {
  uint32_t begin = 0;
  uint32_t end = 0;
};

/// One slice of a linked program. Its symbol table mixes ordinary symbols with the debug map.
class Binary {
public:
  /// `mapping` holds the file, if releaseNames() is to have any effect.
  explicit Binary(const MachOFile &file, const MappedFile *mapping = nullptr);

  const MachOFile &file() const { return machO; }

  /// Each starts with the stab that names an input (N_OSO, N_AST or N_LIB), and has its symbols.
  const std::vector<SymbolRange> &inputs() const { return inputRanges; }
  /// What lies outside the debug map.
  const std::vector<SymbolRange> &ordinarySymbols() const { return ordinaryRanges; }

  /// Where a defined symbol is. The table behind each of these is built at its first use, and
  /// most links need only the small one, if any. Thread-safe.
  std::optional<uint64_t> dataAddress(StringRef name) const { return lookUp(data, name); }
  std::optional<uint64_t> address(StringRef name) const { return lookUp(all, name); }

  /// Symbol names are most of a debug build, so their pages are given back after each use.
  void releaseNames() const {
    if (mapping)
      mapping->release(machO.bytes());
  }

private:
  struct NameTable {
    bool includesCode;
    std::once_flag built{};
    llvm::DenseMap<StringRef, uint64_t> addresses{};
  };

  std::optional<uint64_t> lookUp(NameTable &table, StringRef name) const;
  void build(NameTable &table) const;

  const MachOFile &machO;
  const MappedFile *mapping;
  std::vector<SymbolRange> inputRanges, ordinaryRanges;
  mutable NameTable data{false}, all{true};
};

} // namespace dsymkit
