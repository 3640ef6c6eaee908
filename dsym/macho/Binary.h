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

  // The table behind each of these is built at its first use, and most links need only a small one,
  // if any. They are thread-safe.

  enum Among : uint8_t { All, Data, ExternalData };
  /// Where a defined symbol is. An external one beats a local one of the same name.
  std::optional<uint64_t> address(StringRef name, Among among) const;
  /// Apple's linker leaves the address of a global's stab to the ordinary symbol of that name. For
  /// each such name that is repeated, these are the symbols that a stab may mean.
  llvm::DenseMap<StringRef, std::vector<Symbol>> listNamesakes() const;
  /// Whether the bytes go on from those before them, in one section, and no symbol starts in them.
  bool hasRoomAt(uint64_t begin, uint64_t end) const;

  /// Symbol names are most of a debug build, so their pages are given back after each use.
  void releaseNames() const {
    if (mapping)
      mapping->release(machO.bytes());
  }

private:
  struct Definition {
    uint64_t address;
    bool isExternal;
    bool isRepeated;
  };
  struct NameTable {
    bool includesCode;
    std::once_flag built{};
    llvm::DenseMap<StringRef, Definition> definitions{};
  };

  template <typename Visit> void forEachDefinition(bool includesCode, Visit visit) const;
  const Definition *lookUp(NameTable &table, StringRef name) const;

  const MachOFile &machO;
  const MappedFile *mapping;
  std::vector<SymbolRange> inputRanges, ordinaryRanges;
  mutable NameTable data{false}, all{true};
  /// The indexes of the stabs that have no address.
  std::vector<uint32_t> globalStabs;
  mutable std::once_flag sorted;
  /// Where the sections, the symbols and the sections' ends are, in order.
  mutable std::vector<uint64_t> boundaries;
};

} // namespace dsymkit
