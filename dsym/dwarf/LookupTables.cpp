#include "dwarf/LookupTables.h"

#include "llvm/Support/Alignment.h"

namespace dsymkit {
namespace {

void forEachNameIndex(Bytes debugNames, llvm::function_ref<void(NameIndex)> visit) {
  for (Cursor section({".debug_names", debugNames}); !section.atEnd();) {
    uint8_t offsetSize = 0;
    Cursor contribution = takeContribution(section, offsetSize);
    visit(NameIndex::read(contribution, offsetSize));
  }
}

void readAppleNames(Cursor cursor, llvm::function_ref<void(uint64_t)> visit) {
  if (cursor.atEnd())
    return;
  cursor.skip(8); // the magic number, the version and the hash function
  uint64_t buckets = cursor.u32();
  uint64_t hashes = cursor.u32();
  cursor.skip(cursor.u32() + 4 * buckets + 8 * hashes);
  while (!cursor.atEnd())
    if (cursor.u32() != 0) // a name
      for (uint32_t entries = cursor.u32(); entries > 0; --entries)
        visit(cursor.u32());
}

} // namespace

void forEachAddressRangeSet(const Section &section,
                            llvm::function_ref<void(AddressRangeSet)> visit) {
  for (Cursor cursor(section); !cursor.atEnd();) {
    uint64_t begin = cursor.offset();
    uint8_t offsetSize = 0;
    Cursor set = takeContribution(cursor, offsetSize);
    if (set.atEnd())
      continue;
    uint16_t version = set.u16();
    Bytes unitField = Cursor(set).bytes(offsetSize);
    visit({begin, cursor.offset(), version, set.sized(offsetSize), unitField, set});
  }
}

AddressRangeSets readAddressRangeSets(const Section &section) {
  AddressRangeSets sets;
  forEachAddressRangeSet(section, [&](AddressRangeSet set) {
    std::vector<AddressRange> &ranges = sets[set.unit];
    Cursor &cursor = set.rest;
    unsigned size = cursor.u8();
    if (set.version != DW_ARANGES_VERSION || (size != 4 && size != 8) || cursor.u8() != 0)
      cursor.reject("unsupported version or address size");
    cursor.skip(llvm::offsetToAlignment(cursor.offset() - set.begin, llvm::Align(2ULL * size)));
    // A discarded function of no size looks like the end of the set, so only the length counts.
    while (cursor.remaining() >= 2ULL * size) {
      uint64_t begin = cursor.sized(size);
      ranges.push_back({begin, begin + cursor.sized(size)});
    }
  });
  return sets;
}

NameIndex NameIndex::read(Cursor cursor, uint8_t offsetSize) {
  struct Counts {
    uint32_t compileUnits, localTypes, foreignTypes, buckets, names, tableBytes, augmentationBytes;
  };
  if (cursor.u16() != 5)
    cursor.reject("unsupported version of a name index");
  cursor.skip(2);
  auto counts = cursor.read<Counts>();
  cursor.skip(llvm::alignTo(uint64_t(counts.augmentationBytes), 4));
  auto takeOffsets = [&](uint64_t count) { return cursor.take(count * offsetSize); };
  Cursor compileUnits = takeOffsets(counts.compileUnits);
  Cursor localTypeUnits = takeOffsets(counts.localTypes);
  cursor.skip(8ULL * counts.foreignTypes + 4ULL * counts.buckets);
  Cursor hashes = cursor.take(counts.buckets ? 4ULL * counts.names : 0);
  Cursor strings = takeOffsets(counts.names);
  Cursor entryOffsets = takeOffsets(counts.names);
  Cursor table = cursor.take(counts.tableBytes);

  NameIndex index{offsetSize, compileUnits, localTypeUnits, hashes, strings, entryOffsets, cursor};
  while (uint64_t code = table.atEnd() ? 0 : table.uleb()) {
    std::vector<AttributeSpec> &fields = index.abbreviations[code];
    table.uleb(); // the tag
    for (uint64_t name = table.uleb(), form = table.uleb(); name != 0 || form != 0;
         name = table.uleb(), form = table.uleb())
      if (AttributeSpec field = describeAttribute(name, form, {5, 8, offsetSize});
          field.layout != Layout::Implicit)
        fields.push_back(field);
  }
  return index;
}

std::optional<NameIndex::Entry> NameIndex::readEntry(uint64_t code, Cursor &entry) const {
  auto abbreviation = abbreviations.find(code);
  if (abbreviation == abbreviations.end())
    entry.reject("unknown abbreviation code");
  uint64_t compileUnit = 0;
  uint64_t offset = 0;
  std::optional<uint64_t> typeUnit;
  for (const AttributeSpec &spec : abbreviation->second) {
    uint64_t number = readValue(entry, spec).number;
    if (spec.name == DW_IDX_compile_unit)
      compileUnit = number;
    else if (spec.name == DW_IDX_type_unit)
      typeUnit = number;
    else if (spec.name == DW_IDX_die_offset)
      offset = number;
  }
  Cursor units = typeUnit ? localTypeUnits : compileUnits;
  uint64_t number = typeUnit.value_or(compileUnit);
  if (number >= units.remaining() / offsetSize)
    return std::nullopt;
  units.skip(number * offsetSize);
  return Entry{units.sized(offsetSize), offset};
}

std::vector<bool> findListedDies(Bytes debugNames, Bytes appleNames, size_t infoSize) {
  std::vector<bool> listed(infoSize);
  auto mark = [&](uint64_t offset) {
    if (offset < infoSize)
      listed[offset] = true;
  };
  try {
    forEachNameIndex(debugNames, [&](NameIndex index) {
      while (!index.entries.atEnd())
        if (uint64_t code = index.entries.uleb())
          if (std::optional<NameIndex::Entry> entry = index.readEntry(code, index.entries))
            mark(entry->unit + entry->offsetInUnit);
    });
    readAppleNames(Cursor({"__apple_names", appleNames}), mark);
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): damage is a reason to index again
  }
  return listed;
}

std::vector<uint64_t> findListedUnits(Bytes debugNames) try {
  std::vector<uint64_t> units;
  forEachNameIndex(debugNames, [&](NameIndex index) {
    while (!index.compileUnits.atEnd())
      units.push_back(index.compileUnits.sized(index.offsetSize));
  });
  llvm::sort(units);
  return units;
} catch (const Error &) {
  return {}; // lldb ignores a section that it cannot read.
}

} // namespace dsymkit
