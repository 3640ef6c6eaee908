// Decoders of the tables that lead from an address to a unit, or from a name to a DIE.
#pragma once

#include "dwarf/Form.h"
#include "dwarf/Lists.h"

#include <map>

namespace dsymkit {

/// One contribution to .debug_aranges.
struct AddressRangeSet {
  /// Where it is in the section.
  uint64_t begin, end;
  uint16_t version;
  /// The offset of its unit, and the field that holds that.
  uint64_t unit;
  Bytes unitField;
  /// All that follows that field.
  Cursor rest;
};

void forEachAddressRangeSet(const Section &section,
                            llvm::function_ref<void(AddressRangeSet)> visit);

/// What .debug_aranges has, by the offsets of the units.
using AddressRangeSets = std::map<uint64_t, std::vector<AddressRange>>;

AddressRangeSets readAddressRangeSets(const Section &section);

/// One contribution to .debug_names. Each cursor covers one of its tables.
struct NameIndex {
  struct Entry {
    uint64_t unit, offsetInUnit;
  };

  /// `cursor` has all that follows the length.
  static NameIndex read(Cursor cursor, uint8_t offsetSize);
  /// Reads what follows an entry's code. Nothing if the entry's unit is not in this file.
  std::optional<Entry> readEntry(uint64_t code, Cursor &entry) const;

  uint8_t offsetSize;
  Cursor compileUnits, localTypeUnits;
  /// These three have an element for each name, but there may be no hashes at all.
  Cursor hashes, strings, entryOffsets;
  Cursor entries;
  std::map<uint64_t, std::vector<AttributeSpec>> abbreviations{};
};

/// By offset in a .debug_info of `infoSize` bytes, the DIEs that an old .debug_names or an old
/// __apple_names lists. A damaged table counts as far as it can be read.
std::vector<bool> findListedDies(Bytes debugNames, Bytes appleNames, size_t infoSize);

/// The offsets of the compile units that an old .debug_names lists, sorted.
std::vector<uint64_t> findListedUnits(Bytes debugNames);

} // namespace dsymkit
