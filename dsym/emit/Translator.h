// What becomes of each attribute: how its value is carried over, and in which form.
#pragma once

#include "dwarf/Unit.h"

namespace dsymkit {

/// How one DIE differs from its abbreviation's usual plan.
enum Change : uint8_t {
  DropCode = 1 << 0,
  DropLocation = 1 << 1,
  DropChildren = 1 << 2,
  /// Keep the name only, and end with DW_AT_declaration.
  MakeDeclaration = 1 << 3,
  /// End with DW_AT_low_pc and DW_AT_high_pc, whose values the caller appends.
  AddBounds = 1 << 4,
  /// Likewise, with DW_AT_low_pc and DW_AT_ranges.
  AddRanges = 1 << 5,
  /// For the unit's DIE. In DWARF 5 it ends with DW_AT_str_offsets_base, and if the unit has code,
  /// DW_AT_addr_base.
  ReplaceBases = 1 << 6,
};

enum class Action : uint8_t {
  Copy,
  CopyBlock,
  Skip,
  SkipUnknownOffset,
  StringOffset,
  StringIndex,
  LineString,
  UnitReference,
  SectionReference,
  Address,
  AddressIndex,
  Expression,
  RangeList,
  LocationList,
  LineTable,
  LineSequence,
  MacroInfo,
  Macros,
};

class Translator {
public:
  Translator() = default;
  /// In a unit that shares types, any reference may turn out to leave the unit.
  Translator(const Unit &unit, bool sharesTypes, bool hasCode)
      : version(unit.encoding.version), sharesTypes(sharesTypes), hasCode(hasCode) {}

  /// The action, and the output's form, which is 0 if the attribute is left out.
  std::pair<Action, uint16_t> translate(const AttributeSpec &spec, unsigned changes) const;
  /// The output abbreviation as .debug_abbrev spells it, without its code.
  std::string declarationOf(const Abbreviation &input, unsigned changes) const;

private:
  uint16_t offsetForm() const { return version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4; }

  uint16_t version = 0;
  bool sharesTypes = false;
  bool hasCode = false;
};

} // namespace dsymkit
