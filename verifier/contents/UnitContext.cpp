#include "contents/UnitContext.h"

#include "support/DwarfNames.h"

#include <dwarf.h>

namespace dsymkit::verify {

Finding describeAt(const Unit &unit, uint32_t offset, uint32_t parentOffset, std::string message) {
  DieRef die = findDie(unit, offset);
  if (!die)
    die = findDie(unit, parentOffset);
  std::string name = die ? qualifiedName(die) : "";
  if (!unit.splitFile.empty())
    message += concat(", in ", unit.splitFile);
  return {unit.placeOf(offset), std::move(message), name.empty() ? unit.name() : name};
}

bool UnitContext::isInFrames() const {
  if (unit.isTypeUnit || (!isFunctionTag(tag()) && !isUnitTag(tag())))
    return false;
  // clang-format off
  switch (attribute) {
  case 0: case DW_AT_name: case DW_AT_linkage_name: case DW_AT_MIPS_linkage_name:
  case DW_AT_abstract_origin: case DW_AT_specification: case DW_AT_low_pc: case DW_AT_high_pc:
  case DW_AT_ranges: case DW_AT_call_file: case DW_AT_call_line: case DW_AT_comp_dir:
  case DW_AT_stmt_list: case DW_AT_dwo_name: case DW_AT_str_offsets_base: case DW_AT_addr_base:
  case DW_AT_rnglists_base:
    return true;
  default:
    return false;
  }
  // clang-format on
}

void appendTo(std::string &out, AttributeName name) { out += attributeName(name.attribute); }

} // namespace dsymkit::verify
