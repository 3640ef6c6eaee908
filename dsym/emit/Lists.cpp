#include "emit/Lists.h"

#include "emit/Expressions.h"

#include "llvm/Support/Alignment.h"

namespace dsymkit {
namespace {

/// The section for a kind of list, with its header if it needs one.
SectionId openSectionFor(ShardBuilder &builder, ListKind kind) {
  if (builder.unit->encoding.version < 5)
    return kind == ListKind::Ranges ? SectionId::Ranges : SectionId::Loc;
  SectionId section = kind == ListKind::Ranges ? SectionId::Rnglists : SectionId::Loclists;
  if (builder[section].empty())
    builder.beginTable(section);
  return section;
}

/// GNU addr2line drops a unit whose range list has an index, even if it reads the unit's others.
bool mayIndexBase(ListKind kind, const UnitGraph &unit) {
  return mayIndexAddresses(unit) && (kind == ListKind::Locations || !unit.policy.suitsGnuReaders);
}

class ListWriter {
public:
  /// In DWARF 5 entries count from `base`, which is best an address that the unit uses anyway.
  ListWriter(ShardBuilder &builder, ListKind kind, uint64_t base)
      : builder(builder), isTagged(builder.unit->encoding.version >= 5),
        indexesBase(mayIndexBase(kind, *builder.graph)), kind(kind),
        section(openSectionFor(builder, kind)), out(builder[section]),
        hasBase(!isTagged || (!indexesBase && isNearBaseOfUnit(base))),
        base(hasBase ? builder.baseAddress : base) {
    builder.offsetInto(SectionId::Info, section, out.size());
  }

  // The two kinds of list give these entries the same codes.
  [[gnu::always_inline]] void range(AddressRange range, bool isLast = false) {
    if (!isTagged) {
      // An offset cannot be negative, and two zeros would end the list.
      if (range.begin < base || range.end == base) [[unlikely]] {
        builder.address(section, UINT64_MAX);
        builder.address(section, base = 0);
      }
      builder.address(section, range.begin - base);
      builder.address(section, range.end - base);
      return;
    }
    // Most lists start where a function or an inlined call does, whose address is in the table.
    if (!hasBase && indexesBase && !builder.policy.suitsGnuReaders)
      if (std::optional<uint32_t> index = builder.findAddress(range.begin)) {
        base = range.begin;
        if (isLast) {
          out.u8(DW_LLE_startx_length);
          builder.writeAddressIndex(section, *index);
          return out.uleb(range.end - range.begin);
        }
      }
    if (!hasBase || range.begin < base)
      setBase(std::min(base, range.begin));
    out.u8(DW_LLE_offset_pair);
    out.uleb(range.begin - base);
    out.uleb(range.end - base);
  }

  void defaultLocation() { out.u8(DW_LLE_default_location); }
  void expression(Bytes bytes) {
    writeExpression(builder, section, bytes, isTagged ? LengthForm::Uleb : LengthForm::TwoBytes);
  }
  void end() { out.zeros(isTagged ? 1 : 2 * builder.unit->encoding.addressSize); }

private:
  /// Offsets of up to three bytes then cost less than a base that is spelled out.
  bool isNearBaseOfUnit(uint64_t address) const {
    return llvm::isUInt<21>(address - builder.baseAddress);
  }

  void setBase(uint64_t address) {
    base = address;
    hasBase = true;
    if (indexesBase) {
      out.u8(DW_LLE_base_addressx);
      builder.writeAddressIndex(section, builder.indexOfAddress(base));
    } else {
      out.u8(kind == ListKind::Ranges ? uint8_t(DW_RLE_base_address)
                                      : uint8_t(DW_LLE_base_address));
      builder.address(section, base);
    }
  }

  ShardBuilder &builder;
  bool isTagged;
  bool indexesBase;
  ListKind kind;
  SectionId section;
  Buffer &out;
  bool hasBase;
  uint64_t base;
};

uint64_t linkedStart(FunctionCode function) {
  return function.first->begin + function.first->shift;
}

/// Nothing for a range in a dead range of the function. Only a linked source keeps its empty
/// ranges, with which gcc says what holds on entry to a function, and between two views.
[[gnu::always_inline]] inline std::optional<AddressRange>
linkedRange(const ShardBuilder &builder, AddressRange range, FunctionCode function) {
  bool isKeptEmpty = range.begin == range.end && range.end != 0 && builder.policy.hasFinalAddresses;
  const CodeRange *code = function.around(range.begin);
  if (!code && isKeptEmpty)
    code = function.around(range.begin - 1);
  if (!code)
    return std::nullopt;
  if (code->extent == CodeRange::CutShort)
    range.end = std::min(range.end, code->end);
  if (range.begin >= range.end && !isKeptEmpty)
    return std::nullopt;
  return AddressRange{range.begin + code->shift, range.end + code->shift};
}

// These two return how many entries they read.
size_t copyRanges(ShardBuilder &builder, const Value &list, FunctionCode function) {
  llvm::SmallVector<AddressRange, 16> ranges;
  ListReader reader(*builder.unit, list, ListKind::Ranges);
  size_t count = 0;
  for (ListEntry entry; reader.next(entry); ++count)
    if (auto range = linkedRange(builder, entry.range, function))
      ranges.push_back(*range);
  // Debuggers take the first range of a function with several ranges for its entry, and gdb does
  // so for an inlined call too.
  if (!function.otherRanges && !builder.policy.hasFinalAddresses)
    coalesce(ranges);
  writeRangeList(builder, ranges, linkedStart(function));
  return count;
}

size_t copyLocations(ShardBuilder &builder, const Value &list, FunctionCode function) {
  ListWriter writer(builder, ListKind::Locations, linkedStart(function));
  ListReader reader(*builder.unit, list, ListKind::Locations);
  size_t count = 0;
  for (ListEntry entry; reader.next(entry); ++count) {
    if (entry.isDefault)
      writer.defaultLocation();
    else if (auto range = linkedRange(builder, entry.range, function))
      writer.range(*range, reader.endsNext());
    else
      continue;
    writer.expression(entry.expression);
  }
  writer.end();
  return count;
}

/// A copy that is right in every function of the unit: each entry is cut where the functions end,
/// and each part moves with its own function.
void copyForEveryFunction(ShardBuilder &builder, const Value &list, ListKind kind, uint64_t base) {
  ListWriter writer(builder, kind, base);
  ListReader reader(*builder.unit, list, kind);
  for (ListEntry entry; reader.next(entry);) {
    if (entry.isDefault) {
      writer.defaultLocation();
      writer.expression(entry.expression);
      continue;
    }
    for (const CodeRange &code : builder.code->near(entry.range)) {
      uint64_t begin = std::max(entry.range.begin, code.begin);
      uint64_t end = std::min(entry.range.end, code.end);
      if (begin >= end || code.extent == CodeRange::Thunk)
        continue;
      writer.range({begin + code.shift, end + code.shift});
      if (kind == ListKind::Locations)
        writer.expression(entry.expression);
    }
  }
  writer.end();
}

/// Runs `copy`, unless an earlier DIE has the same list. In an object only long lists are
/// remembered, and each is written twice at most: for the first function that uses it, and for all
/// the others. Nothing moves in a linked file, so there one copy suits every function.
template <typename Copy>
void copyUnlessShared(ShardBuilder &builder, const Value &list, ListKind kind,
                      FunctionCode function, Copy copy) {
  constexpr size_t manyEntries = 16;
  SectionId section = openSectionFor(builder, kind);
  bool isFinal = builder.policy.hasFinalAddresses;
  std::pair key(builder.unit->listOffset(list), unsigned(kind));
  auto known = builder.listCopies.find(key);
  bool isKnown = known != builder.listCopies.end();
  if (isKnown && known->second.suits(function.first))
    return builder.offsetInto(SectionId::Info, section, known->second.start);

  ListCopy written{uint32_t(builder[section].size()), 0,
                   isFinal || isKnown ? nullptr : function.first};
  builder.writeOrRollBack(section, [&] {
    if (isKnown)
      copyForEveryFunction(builder, list, kind, linkedStart(function));
    if (isKnown || copy() >= manyEntries || isFinal)
      builder.listCopies[key] = written;
  });
}

void copyViews(ShardBuilder &builder, const Value &list, uint64_t views, FunctionCode function,
               Buffer &out) {
  const Unit &unit = *builder.unit;
  Cursor pairs(unit.encoding.version >= 5 ? unit.sections->loclists : unit.sections->loc, views);
  ListReader reader(unit, list, ListKind::Locations);
  for (ListEntry entry; reader.next(entry);) {
    if (entry.isDefault)
      continue;
    const uint8_t *pair = pairs.position();
    pairs.uleb();
    pairs.uleb();
    if (linkedRange(builder, entry.range, function))
      out.append({pair, pairs.position()});
  }
}

} // namespace

void writeRangeList(ShardBuilder &builder, std::span<const AddressRange> ranges, uint64_t base) {
  ListWriter writer(builder, ListKind::Ranges, base);
  for (AddressRange range : ranges)
    writer.range(range);
  writer.end();
}

void copyRangeList(ShardBuilder &builder, const Value &list, FunctionCode function) {
  copyUnlessShared(builder, list, ListKind::Ranges, function,
                   [&] { return copyRanges(builder, list, function); });
}

void copyLocationList(ShardBuilder &builder, const Value &list, FunctionCode function) {
  copyUnlessShared(builder, list, ListKind::Locations, function,
                   [&] { return copyLocations(builder, list, function); });
}

// GNU tools expect the views right before their list.
void copyLocationListAndViews(ShardBuilder &builder, const Value &list, uint64_t views,
                              FunctionCode function) {
  constexpr unsigned withViews = unsigned(ListKind::Locations) + 1;
  SectionId section = openSectionFor(builder, ListKind::Locations);
  Buffer &out = builder[section];
  std::pair key(builder.unit->listOffset(list) << 32 | uint32_t(views), withViews);
  if (auto known = builder.listCopies.find(key);
      known != builder.listCopies.end() && known->second.suits(function.first)) {
    builder.offsetInto(SectionId::Info, section, known->second.start);
    return builder.offsetInto(SectionId::Info, section, known->second.viewsStart);
  }
  ListCopy written{0, uint32_t(out.size()),
                   builder.policy.hasFinalAddresses ? nullptr : function.first};
  builder.writeOrRollBack(section, [&] {
    copyViews(builder, list, views, function, out);
    written.start = out.size();
    copyLocations(builder, list, function);
  });
  builder.offsetInto(SectionId::Info, section, written.viewsStart);
  builder.listCopies[key] = written;
}

void writeAddressRanges(ShardBuilder &builder, std::span<const AddressRange> ranges) {
  if (ranges.empty())
    return;
  Buffer &out = builder[SectionId::Aranges];
  unsigned pairSize = 2 * builder.unit->encoding.addressSize;
  size_t start = out.beginLength();
  out.u16(DW_ARANGES_VERSION);
  builder.offsetInto(SectionId::Aranges, SectionId::Info, 0);
  out.u8(builder.unit->encoding.addressSize);
  out.u8(0);
  out.zeros(llvm::offsetToAlignment(out.size(), llvm::Align(pairSize)));
  for (auto [begin, end] : ranges) {
    builder.address(SectionId::Aranges, begin);
    builder.address(SectionId::Aranges, end - begin);
  }
  out.zeros(pairSize);
  out.endLength(start);
}

} // namespace dsymkit
