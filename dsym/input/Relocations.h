// Nearly every relocation in debug info is relative to a section, and leaves the object address in
// place, so the link never reads it. This file makes the other kinds look the same.
#pragma once

#include "input/AddressMap.h"

#include "llvm/ADT/DenseMap.h"

namespace dsymkit {

/// Whether it opens a pair that stands for the distance between two addresses.
bool isSubtractor(const macho::relocation_info &relocation, Architecture cpu);

class Relocator {
public:
  /// Fills `addresses` from `symbols`.
  Relocator(const MachOFile &object, std::span<const MapSymbol> symbols, AddressMap &addresses);

  /// Points `section` at `copy` if its bytes have to change.
  void resolve(Section &section, std::vector<uint8_t> &copy);

private:
  uint64_t addressFor(const Symbol &symbol, uint64_t addend);
  void addInterior(uint64_t base, uint64_t address);

  const MachOFile &object;
  AddressMap &addresses;
  /// Common and absolute symbols have no address in the object, so each use gets an unused one.
  llvm::DenseMap<StringRef, const MapSymbol *> unplaced;
  uint64_t nextUnused = 0;
};

} // namespace dsymkit
