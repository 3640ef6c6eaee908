#include "input/AddressMap.h"

namespace dsymkit {

void AddressMap::reserve(size_t count) {
  symbols.reserve(count);
  byAddress.reset(count);
}

void AddressMap::add(const MapSymbol &symbol) {
  // Of several names for one address, some may lack the size.
  if (const MapSymbol *earlier = find(*symbol.objectAddress);
      earlier && earlier->size > symbol.size)
    return;
  byAddress.set(*symbol.objectAddress, symbols.size());
  symbols.push_back(symbol);
}

} // namespace dsymkit
