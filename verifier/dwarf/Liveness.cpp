#include "dwarf/Liveness.h"

#include "dwarf/ListReader.h"

#include <dwarf.h>

namespace dsymkit::verify {

bool Liveness::hasCode(const DieCursor &subprogram) const try {
  if (program.isRelocatable)
    return true;
  if (const Value *low = subprogram.find(DW_AT_low_pc))
    return classOf(low->form) == FormClass::Address &&
           program.containsAddress(tables.addressOf(*low));
  // The first range holds the entry point, so it decides.
  ListEntry first;
  ListBudget none = 0;
  return ListReader(tables, ListKind::Ranges, *subprogram.find(DW_AT_ranges), none).next(first) &&
         first.range != AddressRange{1, 1} && program.containsAddress(first.anchor);
} catch (const InputError &) {
  return false;
}

bool Liveness::hasStorage(const DieCursor &variable, bool isInFunction) const try {
  const Value *location = variable.find(DW_AT_location);
  FormClass kind = location ? classOf(location->form) : FormClass::Unknown;
  if ((kind != FormClass::Expression && kind != FormClass::Block) || location->bytes.empty())
    return false;
  Cursor operations(location->bytes, program.byteOrder);
  auto endsInThreadLocal = [&] {
    uint64_t last = operations.remaining() == 1 ? operations.fixed(1) : DW_OP_nop;
    return last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address;
  };
  uint64_t address = 0;
  switch (operations.fixed(1)) {
  case DW_OP_addr:
    address = operations.fixed(tables.sizes.address);
    break;
  case DW_OP_addrx:
  case DW_OP_GNU_addr_index:
    address = tables.indexedAddress(operations.leb());
    break;
  case DW_OP_const4u:
    operations.skip(4);
    return endsInThreadLocal();
  case DW_OP_const8u:
    operations.skip(8);
    return endsInThreadLocal();
  case DW_OP_constx:
  case DW_OP_GNU_const_index:
    operations.leb();
    return endsInThreadLocal();
  default:
    return false;
  }
  // A local that is computed from an address, such as a pointer to a global, is not a static.
  if (isInFunction && !operations.atEnd())
    return false;
  return program.isRelocatable || program.containsAddress(address);
} catch (const InputError &) {
  return false;
}

} // namespace dsymkit::verify
