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

AddressUse AddressMap::decodeUseIn(Bytes expression, const Unit &unit) const {
  AddressUse use = AddressUse::None;
  forEachOperation(expression, unit.encoding, [&](const Operation &operation) {
    if (auto address = addressIn(operation, unit))
      use = std::max(use, find(*address) ? AddressUse::Live : AddressUse::Dead);
  });
  return use;
}

std::optional<uint64_t> addressIn(const Operation &operation, const Unit &unit) {
  if (operation.kind == OperandKind::Address || operation.kind == OperandKind::ThreadLocal)
    return operation.operand;
  if (operation.kind == OperandKind::AddressIndex)
    return unit.indexedAddress(operation.operand);
  return std::nullopt;
}

} // namespace dsymkit
