// An object's debug info holds the addresses that its symbols had before linking. An address is
// live if the debug map has a symbol there, and moves as that symbol moved.
#pragma once

#include "macho/DebugMap.h"
#include "support/IntegerMap.h"

namespace dsymkit {

class AddressMap {
public:
  void reserve(size_t count) {
    symbols.reserve(count);
    byAddress.reset(count);
  }
  /// `symbol` must have an object address.
  void add(const MapSymbol &symbol) {
    // Of several names for one address, some may lack the size.
    if (const MapSymbol *earlier = find(*symbol.objectAddress);
        earlier && earlier->size > symbol.size)
      return;
    byAddress.set(*symbol.objectAddress, symbols.size());
    symbols.push_back(symbol);
  }

  void prefetch(uint64_t objectAddress) const { byAddress.prefetch(objectAddress); }
  /// Null unless a live symbol starts there.
  const MapSymbol *find(uint64_t objectAddress) const {
    uint32_t index = byAddress.find(objectAddress);
    return index == IntegerMap::absent ? nullptr : &symbols[index];
  }

  std::span<const MapSymbol> all() const { return symbols; }

private:
  std::vector<MapSymbol> symbols;
  IntegerMap byAddress;
};

} // namespace dsymkit
