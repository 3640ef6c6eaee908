#include "dwarf/liveness.h"

#include "support/text.h"

#include <dwarf.h>

namespace dsymkit::verify {

uint64_t Liveness::indexedAddress(uint64_t index) const {
  std::string_view section = program.section(".debug_addr");
  if (tables.addressBase > section.size() ||
      index >= (section.size() - tables.addressBase) / tables.sizes.address)
    throw InputError("address index ", index, " is past the end of .debug_addr");
  return Cursor(section, program.byteOrder, tables.addressBase + index * tables.sizes.address)
      .fixed(tables.sizes.address);
}

bool Liveness::hasCode(const DieReader &subprogram) const {
  if (Attribute low = subprogram.attribute(DW_AT_low_pc))
    return program.isRelocatable ||
           program.containsAddress(low.form() == DW_FORM_addr ? low.address()
                                                              : indexedAddress(low.addressIndex()));
  Attribute ranges = subprogram.attribute(DW_AT_ranges);
  if (!ranges || program.isRelocatable)
    return bool(ranges);
  return tables.version >= 5 ? hasLiveRangeList(ranges)
                             : hasLiveRangePairs(tables.rangesBase + ranges.offset());
}

// The first range holds the entry point, so it decides. libdwarf is not asked, because it reads
// the lists of every unit each time that it opens their section.
bool Liveness::hasLiveRangeList(const Attribute &ranges) const {
  Cursor list(tables.ranges, program.byteOrder);
  if (ranges.form() == DW_FORM_rnglistx) {
    Cursor offsets(tables.ranges, program.byteOrder,
                   tables.rangesBase + ranges.number() * tables.sizes.offset);
    list.skip(tables.rangesBase + offsets.fixed(tables.sizes.offset));
  } else {
    list.skip(ranges.offset());
  }
  switch (list.fixed(1)) {
  case DW_RLE_end_of_list:
    return false;
  case DW_RLE_base_addressx:
  case DW_RLE_startx_endx:
  case DW_RLE_startx_length:
    return program.containsAddress(indexedAddress(list.leb()));
  case DW_RLE_base_address:
  case DW_RLE_start_end:
  case DW_RLE_start_length:
    return program.containsAddress(list.fixed(tables.sizes.address));
  default: // relative to the unit, whose code is then one section
    return true;
  }
}

bool Liveness::hasLiveRangePairs(uint64_t offset) const {
  Cursor list(tables.ranges, program.byteOrder, offset);
  uint64_t start = list.fixed(tables.sizes.address);
  uint64_t end = list.fixed(tables.sizes.address);
  bool selectsBase = start == UINT64_MAX >> (64 - 8 * tables.sizes.address);
  // Linkers empty a discarded range.
  return selectsBase ? program.containsAddress(end) : start < end;
}

bool Liveness::hasStorage(const DieReader &variable, bool isInFunction) const {
  std::string_view expression = variable.attribute(DW_AT_location).expression();
  if (expression.empty())
    return false;
  Cursor operations(expression, program.byteOrder);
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
    address = indexedAddress(operations.leb());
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
}

} // namespace dsymkit::verify
