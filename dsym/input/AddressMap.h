// An object's debug info holds the addresses that its symbols had before linking. An address is
// live if the debug map has a symbol there, and moves as that symbol moved.
#pragma once

#include "dwarf/Expression.h"
#include "dwarf/Unit.h"
#include "macho/DebugMap.h"
#include "support/IntegerMap.h"

namespace dsymkit {

enum class AddressUse : uint8_t { None, Dead, Live };

class AddressMap {
public:
  void reserve(size_t count);
  /// `symbol` must have an object address.
  void add(const MapSymbol &symbol);

  void prefetch(uint64_t objectAddress) const { byAddress.prefetch(objectAddress); }
  /// Null unless a live symbol starts there.
  const MapSymbol *find(uint64_t objectAddress) const {
    uint32_t index = byAddress.find(objectAddress);
    return index == IntegerMap::absent ? nullptr : &symbols[index];
  }

  /// Live if any address in the expression is.
  AddressUse useIn(Bytes expression, const Unit &unit) const {
    return isPlainExpression(expression) ? AddressUse::None : decodeUseIn(expression, unit);
  }

  std::span<const MapSymbol> all() const { return symbols; }

private:
  AddressUse decodeUseIn(Bytes expression, const Unit &unit) const;

  std::vector<MapSymbol> symbols;
  IntegerMap byAddress;
};

/// The object address that an operation holds, if it holds one.
std::optional<uint64_t> addressIn(const Operation &operation, const Unit &unit);

} // namespace dsymkit
