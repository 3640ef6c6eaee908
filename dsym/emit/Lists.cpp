#include "emit/Lists.h"

#include "emit/Expressions.h"

#include "llvm/Support/Alignment.h"

namespace dsymkit {
namespace {

class ListWriter {
public:
  /// In DWARF 5 entries count from `base`, which is best an address that the unit uses anyway.
  ListWriter(UnitBuilder &builder, ListKind kind, uint64_t base)
      : builder(builder), isTagged(builder.unit->encoding.version >= 5),
        part(partFor(kind, isTagged)), out(builder[part]), base(base) {
    if (isTagged && out.empty())
      builder.beginTable(part);
    builder.offsetInto(Part::Info, part, out.size());
  }

  // The two kinds of list give these entries the same codes.
  void range(AddressRange range) {
    if (!isTagged) {
      builder.address(part, range.begin - builder.baseAddress);
      builder.address(part, range.end - builder.baseAddress);
      return;
    }
    if (!hasBase || range.begin < base) {
      base = std::min(base, range.begin);
      hasBase = true;
      out.u8(DW_LLE_base_addressx);
      out.uleb(builder.indexOfAddress(base));
    }
    out.u8(DW_LLE_offset_pair);
    out.uleb(range.begin - base);
    out.uleb(range.end - base);
  }

  void defaultLocation() { out.u8(DW_LLE_default_location); }
  void expression(Bytes bytes) {
    writeExpression(builder, part, bytes, isTagged ? LengthForm::Uleb : LengthForm::TwoBytes);
  }
  void end() { out.zeros(isTagged ? 1 : 2 * builder.unit->encoding.addressSize); }

private:
  static Part partFor(ListKind kind, bool isTagged) {
    if (kind == ListKind::Ranges)
      return isTagged ? Part::Rnglists : Part::Ranges;
    return isTagged ? Part::Loclists : Part::Loc;
  }

  UnitBuilder &builder;
  bool isTagged;
  Part part;
  Buffer &out;
  uint64_t base;
  bool hasBase = false;
};

uint64_t linkedStart(FunctionCode function) {
  return function.first->begin + function.first->shift;
}

/// Nothing for an empty range, or for one in a dead range of the function.
std::optional<AddressRange> linkedRange(AddressRange range, FunctionCode function) {
  const CodeRange *code = function.around(range.begin);
  if (!code)
    return std::nullopt;
  if (code->extent == CodeRange::CutShort)
    range.end = std::min(range.end, code->end);
  if (range.begin >= range.end)
    return std::nullopt;
  return AddressRange{range.begin + code->shift, range.end + code->shift};
}

} // namespace

void writeRangeList(UnitBuilder &builder, std::span<const AddressRange> ranges, uint64_t base) {
  ListWriter writer(builder, ListKind::Ranges, base);
  for (AddressRange range : ranges)
    writer.range(range);
  writer.end();
}

void copyRangeList(UnitBuilder &builder, const Value &list, FunctionCode function) {
  llvm::SmallVector<AddressRange, 16> ranges;
  ListReader reader(*builder.unit, list, ListKind::Ranges);
  for (ListEntry entry; reader.next(entry);)
    if (auto range = linkedRange(entry.range, function))
      ranges.push_back(*range);
  // Debuggers take the first range of a function with several ranges for its entry.
  if (!function.otherRanges)
    coalesce(ranges);
  writeRangeList(builder, ranges, linkedStart(function));
}

void copyLocationList(UnitBuilder &builder, const Value &list, FunctionCode function) {
  ListWriter writer(builder, ListKind::Locations, linkedStart(function));
  ListReader reader(*builder.unit, list, ListKind::Locations);
  for (ListEntry entry; reader.next(entry);) {
    if (entry.isDefault)
      writer.defaultLocation();
    else if (auto range = linkedRange(entry.range, function))
      writer.range(*range);
    else
      continue;
    writer.expression(entry.expression);
  }
  writer.end();
}

void writeAddressRanges(UnitBuilder &builder, std::span<const AddressRange> ranges) {
  if (ranges.empty())
    return;
  Buffer &out = builder[Part::Aranges];
  unsigned pairSize = 2 * builder.unit->encoding.addressSize;
  size_t start = out.beginLength();
  out.u16(DW_ARANGES_VERSION);
  builder.offsetInto(Part::Aranges, Part::Info, 0);
  out.u8(builder.unit->encoding.addressSize);
  out.u8(0);
  out.zeros(llvm::offsetToAlignment(out.size(), llvm::Align(pairSize)));
  for (auto [begin, end] : ranges) {
    builder.address(Part::Aranges, begin);
    builder.address(Part::Aranges, end - begin);
  }
  out.zeros(pairSize);
  out.endLength(start);
}

} // namespace dsymkit
