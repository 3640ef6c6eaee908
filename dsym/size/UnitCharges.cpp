// What belongs to a unit as a whole: its header, abbreviations, macros and address ranges.

#include "dwarf/LookupTables.h"
#include "dwarf/MacroTable.h"
#include "size/Charges.h"

namespace dsymkit::sizes {
namespace {

void chargeAbbreviations(Charges &charges) {
  std::map<uint64_t, const Unit *> firstUsers;
  for (const Unit &unit : charges.info.units())
    firstUsers.try_emplace(unit.abbreviationOffset, &unit);
  // A table is taken to reach to the next.
  uint64_t end = charges.accounts.abbrev.section.size();
  for (auto [offset, unit] : llvm::reverse(firstUsers))
    charges.toUnit(*unit, "[abbreviations]",
                   charges.accounts.abbrev.claim(offset, std::exchange(end, offset)));
}

void chargeMacros(Charges &charges, const Unit &unit, uint16_t attribute) {
  Value first = unit.root().find(attribute, ValueKind::SectionOffset);
  if (!first)
    return;
  bool isInMacinfo = attribute == DW_AT_macro_info;
  Account &macros = isInMacinfo ? charges.accounts.macinfo : charges.accounts.macro;
  uint64_t tableBytes = 0;
  uint64_t stringBytes = 0;
  charges.attempt(macros, [&] {
    for (llvm::SmallVector<uint64_t> pending{first.number}; !pending.empty();) {
      uint64_t end = pending.pop_back_val();
      if (macros.isClaimed(end))
        continue;
      MacroReader reader(unit, end, isInMacinfo);
      for (MacroEntry entry; reader.next(entry);) {
        uint64_t begin = end;
        end = entry.bytes.data() + entry.bytes.size() - macros.section.bytes.data();
        tableBytes += macros.claim(begin, end);
        if (entry.bytes[0] == DW_MACRO_define_strx || entry.bytes[0] == DW_MACRO_undef_strx) {
          Cursor operands({macros.section.name, entry.bytes}, 1);
          operands.uleb(); // the line
          tableBytes += charges.accounts.strOffsets.claimEntry(unit.strOffsetsBase, operands.uleb(),
                                                               unit.encoding.offsetSize);
        }
        if (entry.kind == MacroEntry::Import)
          pending.push_back(entry.offset);
        else if (entry.kind == MacroEntry::Define || entry.kind == MacroEntry::Undefine)
          stringBytes += charges.accounts.str.claimString(entry.offset);
      }
      tableBytes += macros.claim(end, end + 1);
    }
  });
  charges.toUnit(unit, "[macros]", tableBytes + stringBytes);
  charges.report.removableForBacktraces += tableBytes;
}

void chargeAddressRanges(Charges &charges) {
  Account &aranges = charges.accounts.aranges;
  std::span<const Unit> units = charges.info.units();
  forEachAddressRangeSet(aranges.section, [&](AddressRangeSet set) {
    auto unit =
        llvm::partition_point(units, [&](const Unit &u) { return u.begin.value < set.unit; });
    if (unit != units.end() && unit->begin.value == set.unit)
      charges.toUnit(*unit, "[address ranges]", aranges.claim(set.begin, set.end));
  });
}

} // namespace

void chargeUnitTables(Charges &charges) {
  for (const Unit &unit : charges.info.units()) {
    charges.toUnit(unit, "[unit headers]",
                   charges.accounts.info.claim(unit.begin.value, unit.firstDie.value));
    charges.report.hasSplitUnits |= unit.signature != 0 && !unit.isTypeUnit() &&
                                    !unit.root().abbreviation->hasChildren &&
                                    unit.root().has(HasLowPc | HasRanges);
    for (uint16_t attribute : {DW_AT_macro_info, DW_AT_macros, DW_AT_GNU_macros})
      chargeMacros(charges, unit, attribute);
  }
  chargeAbbreviations(charges);
  charges.attempt(charges.accounts.aranges, [&] { chargeAddressRanges(charges); });
}

} // namespace dsymkit::sizes
