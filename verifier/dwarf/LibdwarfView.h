// Shows libdwarf one unit, with an abbreviation table made for it.
//
// libdwarf decodes a table afresh for each unit, so many units that share a large one would take
// quadratic time. It also refuses what debuggers accept: an attribute that gcc 5 repeats, some
// vendors' attributes, and DW_AT_GNU_dwo_id in DWARF 5. The made table has only the abbreviations
// of the DIEs that will be read, and unassigned numbers for the attributes that will not.
#pragma once

#include "dwarf/Reader.h"
#include "dwarf/UnitSource.h"

namespace dsymkit::verify {

class LibdwarfView {
public:
  /// `used` includes the unit DIE's. Throws InputError if libdwarf refuses the unit.
  LibdwarfView(const UnitSource &source, std::span<const DieAbbreviation *const> used);

  /// The offset counts from the start of the unit.
  DieReader dieAt(uint32_t offset) const;

  /// A string attribute, or null if it is absent, empty or unreadable. It outlives the view.
  const char *text(const DieReader &die, uint16_t attribute) const;

private:
  const UnitSource &source;
  std::string abbreviations;
  std::string mendedUnit; // empty if the unit will do as it is
  Session session;
};

} // namespace dsymkit::verify
