#include "dwarf/ListReader.h"

#include <dwarf.h>

namespace dsymkit::verify {
namespace {

/// gcc's -gvariable-location-views=incompat5.
constexpr uint8_t gnuViewPair = 9;

/// Lists are paid for in steps of this size. The first is free, so a short list is always read.
constexpr uint64_t stepSize = 512;

Cursor openList(const UnitTables &tables, const ListSection &section, const Value &value) {
  uint64_t offset = value.number;
  if (classOf(value.form) == FormClass::ListIndex) {
    // The header ends in the number of offsets.
    bool hasTable =
        tables.version >= 5 && section.base >= 4 && section.base <= section.bytes.size();
    uint64_t count = hasTable ? Cursor(section.bytes, tables.order, section.base - 4).fixed(4) : 0;
    if (value.number >= count)
      throw InputError("list ", value.number, " is asked for, but the unit has ", count, " in ",
                       section.name);
    Cursor table(section.bytes, tables.order, section.base + value.number * tables.sizes.offset);
    offset = section.base + table.fixed(tables.sizes.offset);
  } else if (tables.version < 5) {
    offset += section.base;
  }
  if (offset >= section.bytes.size())
    throw InputError("the list at ", Hex{offset}, " is past the end of ", section.name);
  return {section.bytes, tables.order, offset};
}

ListEntry absolute(uint64_t low, uint64_t high) { return {{low, high}, low}; }

} // namespace

ListReader::ListReader(const UnitTables &tables, ListKind kind, const Value &value,
                       ListBudget &budget)
    : tables(tables), kind(kind), budget(budget),
      cursor(openList(tables, kind == ListKind::Ranges ? tables.ranges : tables.locations, value)),
      start(cursor.position()), paidEnd(start + stepSize), base(tables.baseAddress),
      isBaseAnchor(base != 0) {}

bool ListReader::next(ListEntry &entry) {
  bool isTagged = tables.version >= 5 || (kind == ListKind::Locations && tables.isSplit);
  Step step = Step::NoEntry;
  while (step == Step::NoEntry) {
    step = isTagged ? readTagged(entry) : readPair(entry);
    if (step == Step::Entry && kind == ListKind::Locations)
      entry.expression = cursor.take(tables.version >= 5 ? cursor.leb() : cursor.fixed(2));
    if (cursor.position() > paidEnd)
      pay();
  }
  return step == Step::Entry;
}

void ListReader::pay() {
  uint64_t size = cursor.position() + stepSize - paidEnd;
  paidEnd += size;
  if (budget.fetch_sub(int64_t(size)) < int64_t(size))
    throw Fault(Check::NotChecked, "too many DIEs share long lists to check each");
}

ListReader::Step ListReader::fromBase(uint64_t low, uint64_t high, ListEntry &entry) const {
  uint64_t mask = tables.sizes.highestAddress();
  entry = absolute((base + low) & mask, (base + high) & mask);
  if (isBaseAnchor)
    entry.anchor = base;
  return Step::Entry;
}

ListReader::Step ListReader::readPair(ListEntry &entry) {
  uint64_t low = address();
  uint64_t high = address();
  if (low == 0 && high == 0)
    return Step::End;
  if (low != tables.sizes.highestAddress())
    return fromBase(low, high, entry);
  // A base of zero makes what follows absolute. Linkers write 1 for a discarded base.
  base = high;
  isBaseAnchor = base != 0;
  return Step::NoEntry;
}

ListReader::Step ListReader::readTagged(ListEntry &entry) {
  uint64_t tag = cursor.fixed(1);
  // The two kinds of list number their entries alike, but that only locations have a default.
  bool isRenumbered = kind == ListKind::Ranges && tag >= DW_RLE_base_address;
  switch (isRenumbered && tag <= DW_RLE_start_length ? tag + 1 : isRenumbered ? UINT8_MAX : tag) {
  case DW_LLE_end_of_list:
    return Step::End;
  case DW_LLE_base_addressx:
  case DW_LLE_base_address:
    base = tag == DW_LLE_base_addressx ? tables.indexedAddress(cursor.leb()) : address();
    isBaseAnchor = true;
    return Step::NoEntry;
  case DW_LLE_startx_endx: {
    uint64_t low = tables.indexedAddress(cursor.leb());
    entry = absolute(low, tables.indexedAddress(cursor.leb()));
    return Step::Entry;
  }
  case DW_LLE_startx_length: {
    uint64_t low = tables.indexedAddress(cursor.leb());
    entry = absolute(low, low + (tables.version >= 5 ? cursor.leb() : cursor.fixed(4)));
    return Step::Entry;
  }
  case DW_LLE_offset_pair: {
    uint64_t low = cursor.leb();
    return fromBase(low, cursor.leb(), entry);
  }
  case DW_LLE_default_location:
    entry = {};
    return Step::Entry;
  case DW_LLE_start_end: {
    uint64_t low = address();
    entry = absolute(low, address());
    return Step::Entry;
  }
  case DW_LLE_start_length: {
    uint64_t low = address();
    entry = absolute(low, low + cursor.leb());
    return Step::Entry;
  }
  case gnuViewPair:
    cursor.leb();
    cursor.leb();
    return Step::NoEntry;
  default:
    throw InputError("the entry at ", Hex{cursor.position() - 1}, " is of unknown kind ", Hex{tag});
  }
}

} // namespace dsymkit::verify
