// What becomes of each attribute: how its value is carried over, and in which form.
#pragma once

#include "emit/Shard.h"

#include <bitset>

namespace dsymkit {

/// How one DIE differs from its abbreviation's usual plan.
enum Change : uint16_t {
  DropCode = 1 << 0,
  DropLocation = 1 << 1,
  DropChildren = 1 << 2,
  /// Keep the name only, and end with DW_AT_declaration.
  MakeDeclaration = 1 << 3,
  /// End with DW_AT_low_pc and DW_AT_high_pc, whose values the caller appends.
  AddBounds = 1 << 4,
  /// Likewise, with DW_AT_low_pc and DW_AT_ranges.
  AddRanges = 1 << 5,
  /// End with DW_AT_addr_base, after any bounds. The caller appends its value.
  AddAddressTable = 1 << 6,
  AddChildren = 1 << 7,
  DropBounds = 1 << 8,
  /// End with a linkage name, whose value the caller appends.
  AddLinkageName = 1 << 9,
  /// Likewise, with DW_AT_APPLE_origin in place of any that the DIE has.
  ReplaceOrigin = 1 << 10,
  /// Each reference is a ULEB.
  ShortenReferences = 1 << 11,
  /// DW_AT_specification leads to the unit's own copy.
  PinSpecification = 1 << 12,
  /// For a shared unit's DIE. Keep only its language, and end with a name and DW_AT_stmt_list.
  MakeSharedUnit = 1 << 13,
  /// The file and line of its declaration.
  DropPlace = 1 << 14,
};

inline unsigned changeOfChildren(const Abbreviation &input, bool hasChildren) {
  return hasChildren == input.hasChildren ? 0 : hasChildren ? AddChildren : DropChildren;
}

/// Some of a DIE's attributes, by position.
using AttributeSet = std::bitset<256>;

enum class Action : uint8_t {
  Copy,
  CopyBlock,
  Uleb,
  Sleb,
  Skip,
  SkipUnknownOffset,
  String,
  Path,
  LineString,
  UnitReference,
  ShortReference,
  SectionReference,
  /// The same, in a unit where some references lead to no DIE.
  CheckedReference,
  MovedFile,
  Address,
  AddressIndex,
  Expression,
  RangeList,
  LocationList,
  /// Also writes the next attribute, gcc's list of views, whose own step only skips it.
  LocationListAndViews,
  LocationViews,
  LineTable,
  LineSequence,
  MacroInfo,
  Macros,
};

/// AddLinkageName if a function's abstract instance has that name only through its declaration.
/// lldb follows one reference from an inlined call to find it, and so stops at the instance.
inline unsigned changeForInlining(const Abbreviation &function) {
  bool inherits = function.has(IsAbstractInstance) && function.has(HasSpecification);
  return inherits && !function.has(HasLinkageName) ? AddLinkageName : 0;
}

/// Only a linked source takes the time to see where each DIE's references lead. The result is
/// ShortenReferences, PinSpecification or nothing.
unsigned changeByTargets(UnitGraph &unit, const Die &die, InputOffset offset);

class Translator {
public:
  Translator() = default;
  /// `movedTo` is the version of the unit that moved DIEs go to.
  Translator(const UnitGraph &unit, const PrefixMap &prefixMap,
             std::optional<uint16_t> movedTo = std::nullopt)
      : unit(&unit), version(movedTo.value_or(unit.input->encoding.version)),
        isMoved(movedTo.has_value()), mapsPaths(!prefixMap.empty()) {}

  /// The action, and the output's form, which is 0 if the attribute is left out.
  std::pair<Action, uint16_t> translate(uint16_t tag, const AttributeSpec &spec,
                                        unsigned changes) const;
  /// The output abbreviation as .debug_abbrev spells it, without its code.
  std::string declarationOf(const Abbreviation &input, unsigned changes,
                            const AttributeSet &damaged = {}) const;

private:
  bool poolsProducer() const;
  std::pair<Action, uint16_t> translateString(uint16_t tag, const AttributeSpec &spec) const;
  std::pair<Action, uint16_t> translateConstant(const AttributeSpec &spec) const;
  uint16_t offsetForm() const { return version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4; }

  const UnitGraph *unit = nullptr;
  uint16_t version = 0;
  bool isMoved = false;
  bool mapsPaths = false;
};

} // namespace dsymkit
