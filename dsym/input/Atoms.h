// A Mach-O linker cuts sections into atoms at their symbols, and keeps, drops and moves each atom
// on its own. A function is nearly always one atom. This file deals with those that are not.
#pragma once

#include "input/AddressMap.h"
#include "source/Source.h"

namespace dsymkit {

class Atoms {
public:
  Atoms(const std::optional<MachOFile> &file, const AddressMap &addresses)
      : file(file), addresses(addresses) {}

  /// As Source::liveCode(). Thread-safe.
  std::optional<CodeRange> liveCode(AddressRange range, bool isLabel) const;

private:
  struct Boundary {
    uint64_t address;
    bool startsAtom;

    auto operator<=>(const Boundary &) const = default;
  };

  void sortSymbols() const;
  const MapSymbol *liveSymbolAround(uint64_t address) const;
  void trim(CodeRange &range, uint64_t symbolEnd) const;

  const std::optional<MachOFile> &file;
  const AddressMap &addresses;
  // Both lists are made at their first use. Most objects need neither.
  mutable std::once_flag sorted;
  mutable std::vector<const MapSymbol *> liveSymbols;
  mutable std::vector<Boundary> boundaries;
};

} // namespace dsymkit
