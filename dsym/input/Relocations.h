// Nearly every relocation in debug info is relative to a section, and leaves the object address in
// place, so the link never reads it. This file makes the other kinds look the same.
#pragma once

#include "input/AddressMap.h"

namespace dsymkit {

/// Whether it opens a pair that stands for the distance between two addresses.
bool isSubtractor(const macho::relocation_info &relocation, Architecture cpu);

class Relocator {
public:
  explicit Relocator(const MachOFile &object);

  /// Points `section` at `copy` if its bytes have to change.
  void resolve(Section &section, std::vector<uint8_t> &copy);
  /// Adds the live `symbols`, and the places in them that the resolved sections name.
  void mapAddresses(std::vector<MapSymbol> symbols, AddressMap &addresses) const;

private:
  /// An address in the debug info at which no symbol of the object starts.
  struct Place {
    uint64_t address;
    uint64_t addend;
    /// Common and absolute symbols have no address in the object, so each use gets an unused one.
    std::optional<StringRef> unplacedSymbol = {};
  };

  uint64_t addressFor(const Symbol &symbol, uint64_t addend);

  const MachOFile &object;
  std::vector<Place> places;
  uint64_t nextUnused = 0;
};

} // namespace dsymkit
