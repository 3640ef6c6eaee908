#include "dwarf/Lists.h"

namespace dsymkit {
namespace {

const Section &listSection(const Unit &unit, ListKind kind) {
  const DwarfSections &sections = *unit.sections;
  if (unit.encoding.version >= 5)
    return kind == ListKind::Ranges ? sections.rnglists : sections.loclists;
  return kind == ListKind::Ranges ? sections.ranges : sections.loc;
}

} // namespace

ListReader::ListReader(const Unit &unit, const Value &list, ListKind kind)
    : unit(unit), hasExpressions(kind == ListKind::Locations), isTagged(unit.encoding.version >= 5),
      addressSize(unit.encoding.addressSize), selector(llvm::maxUIntN(addressSize * 8ULL)),
      cursor(listSection(unit, kind), unit.listOffset(list)), base(unit.baseAddress) {}

void ListReader::useAllowance() const {
  constexpr int64_t step = UINT8_MAX + 1;
  if (std::atomic<int64_t> *allowance = unit.sections->listAllowance;
      allowance && allowance->fetch_sub(step) < step)
    cursor.reject("many units share long lists");
}

bool ListReader::readOtherEntry(ListEntry &entry) {
  AddressRange &range = entry.range;
  // The two kinds of list number their entries alike, but for the default location.
  switch (!hasExpressions && lastTag >= DW_LLE_default_location ? lastTag + 1 : lastTag) {
  case DW_LLE_base_addressx:
    base = unit.indexedAddress(cursor.uleb());
    hasOwnBase = true;
    return false;
  case DW_LLE_base_address:
    base = cursor.sized(addressSize);
    hasOwnBase = true;
    return false;
  case DW_LLE_startx_endx:
    range.begin = unit.indexedAddress(cursor.uleb());
    range.end = unit.indexedAddress(cursor.uleb());
    return true;
  case DW_LLE_startx_length:
    range.begin = unit.indexedAddress(cursor.uleb());
    range.end = range.begin + cursor.uleb();
    return true;
  case DW_LLE_start_end:
    range.begin = cursor.sized(addressSize);
    range.end = cursor.sized(addressSize);
    return true;
  case DW_LLE_start_length:
    range.begin = cursor.sized(addressSize);
    range.end = range.begin + cursor.uleb();
    return true;
  case DW_LLE_default_location:
    range = {};
    return entry.isDefault = true;
  default:
    cursor.reject("unknown kind of list entry " + hex(lastTag));
  }
}

llvm::SmallVector<AddressRange, 2> codeRangesOf(const Die &die) {
  const Unit &unit = *die.unit;
  llvm::SmallVector<AddressRange, 2> ranges;
  if (die.has(HasRanges)) {
    ListReader list(unit, die.find(DW_AT_ranges, ValueKind::SectionOffset), ListKind::Ranges);
    for (ListEntry entry; list.next(entry);)
      ranges.push_back({entry.range.begin, std::max(entry.range.begin, entry.range.end)});
  } else if (die.has(HasLowPc)) {
    uint64_t low = unit.address(die.find(DW_AT_low_pc, ValueKind::Address));
    uint64_t high = low;
    if (Value length = die.find(DW_AT_high_pc, ValueKind::Constant))
      high += length.number;
    else if (Value address = die.find(DW_AT_high_pc, ValueKind::Address))
      high = unit.address(address);
    ranges.push_back({low, std::max(low, high)});
  }
  return ranges;
}

bool containsAddress(llvm::ArrayRef<AddressRange> ranges, uint64_t address) {
  const auto *range =
      llvm::partition_point(ranges, [&](const AddressRange &r) { return r.end <= address; });
  return range != ranges.end() && range->begin <= address;
}

} // namespace dsymkit
