// What becomes of each attribute: how its value is carried over, and in which form.
#pragma once

#include "emit/IndexedForms.h"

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
  /// For the unit's DIE. It gets DW_AT_str_offsets_base and DW_AT_addr_base, where the output has
  /// those tables. They come last, but a linked unit has the former in its old place.
  ReplaceBases = 1 << 6,
  AddChildren = 1 << 7,
  DropBounds = 1 << 8,
  /// End with a linkage name, whose value the caller appends.
  AddLinkageName = 1 << 9,
  /// Likewise, with DW_AT_APPLE_origin in place of any that the DIE has.
  ReplaceOrigin = 1 << 10,
  /// Each reference is a ULEB.
  ShortenReferences = 1 << 11,
  /// End with DW_AT_decl_file as a ULEB, before any linkage name.
  AddFile = 1 << 12,
  /// End with a name, after any linkage name. The caller appends its value.
  AddName = 1 << 13,
};

/// Some of a DIE's attributes, by position.
using AttributeSet = std::bitset<256>;

enum class Action : uint8_t {
  Copy,
  CopyBlock,
  Uleb,
  Skip,
  SkipUnknownOffset,
  String,
  Path,
  LineString,
  UnitReference,
  ShortReference,
  SectionReference,
  Address,
  AddressIndex,
  Expression,
  RangeList,
  LocationList,
  /// Also writes the next attribute, gcc's list of views, whose own step only skips it.
  LocationListAndViews,
  LocationViews,
  StringOffsets,
  LineTable,
  LineSequence,
  MacroInfo,
  Macros,
};

/// The names that a function's abstract instance takes from its declaration, if it lacks them.
/// lldb follows one reference from an inlined call to find a linkage name, and so stops there.
/// valgrind follows none into another unit, which is where sharing may put the declaration.
inline unsigned namesToInherit(const UnitGraph &unit, const Abbreviation &function) {
  if (!function.has(IsAbstractInstance) || !function.has(HasSpecification))
    return 0;
  bool needsName = unit.source->isLinked && unit.family != Family::Unshared;
  return (function.has(HasLinkageName) ? 0 : AddLinkageName) |
         (needsName && !function.has(HasName) ? AddName : 0);
}

/// Only a linked source takes the time to see where each DIE's references lead. The result is one
/// of these.
inline constexpr std::array<unsigned, 3> changesByTargets = {0, ShortenReferences, AddFile};
unsigned changeByTargets(UnitGraph &unit, const Die &die, InputOffset offset);
/// The value for AddFile. Empty if the DIE needs none.
Value inheritedFileOf(UnitGraph &unit, const Die &die);

class Translator {
public:
  Translator() = default;
  Translator(const UnitGraph &unit, bool indexesStrings)
      : version(unit.input->encoding.version), indexesStrings(indexesStrings),
        indexesAddresses(mayIndexAddresses(unit)), sharesTypes(unit.family != Family::Unshared),
        hasCode(!unit.code.empty()), remapsPaths(!unit.source->pathPrefixes.empty()),
        keepsOnlyBacktraces(unit.source->keepsOnlyBacktraces), isLinked(unit.source->isLinked) {}

  /// The action, and the output's form, which is 0 if the attribute is left out.
  std::pair<Action, uint16_t> translate(uint16_t tag, const AttributeSpec &spec,
                                        unsigned changes) const;
  /// The output abbreviation as .debug_abbrev spells it, without its code.
  std::string declarationOf(const Abbreviation &input, unsigned changes,
                            const AttributeSet &damaged = {}) const;

private:
  uint16_t stringForm() const { return indexesStrings ? DW_FORM_strx : DW_FORM_strp; }
  uint16_t offsetForm() const { return version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4; }

  uint16_t version = 0;
  bool indexesStrings = false;
  bool indexesAddresses = false;
  /// If so, any reference may turn out to leave the unit.
  bool sharesTypes = false;
  bool hasCode = false;
  bool remapsPaths = false;
  bool keepsOnlyBacktraces = false;
  bool isLinked = false;
};

} // namespace dsymkit
