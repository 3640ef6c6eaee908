#include "dwarf/Unit.h"

namespace dsymkit {

uint64_t Unit::listOffset(const Value &value) const {
  if (value.spec->form == DW_FORM_rnglistx)
    return rnglistsBase +
           tableEntry(sections->rnglists, rnglistsBase, value.number, encoding.offsetSize);
  if (value.spec->form == DW_FORM_loclistx)
    return loclistsBase +
           tableEntry(sections->loclists, loclistsBase, value.number, encoding.offsetSize);
  return value.number;
}

void Unit::rejectDie(InputOffset offset, const char *cause) const {
  fail(Twine(sections->info.name) + " at " + hex(offset.value) + ": " + cause);
}

const Abbreviation &Unit::variableAbbreviationFor(uint64_t code, uint64_t codeEnd) const {
  const Abbreviation *abbreviation =
      abbreviations->resolve(code, cursorAt(InputOffset(codeEnd)), encoding);
  if (!abbreviation)
    rejectDie(InputOffset(codeEnd - 1), "unknown abbreviation code");
  return *abbreviation;
}

Unit readUnitHeader(Cursor &cursor, bool inTypesSection) {
  Unit unit;
  Encoding &encoding = unit.encoding;
  unit.begin = InputOffset(cursor.offset());
  Cursor header = takeContribution(cursor, encoding.offsetSize);
  unit.readableEnd = unit.end = InputOffset(cursor.offset());

  encoding.version = header.u16();
  if (encoding.version < 2 || encoding.version > 5)
    header.reject("unsupported DWARF version " + Twine(encoding.version));
  if (encoding.version == 5) {
    unit.type = header.u8();
    encoding.addressSize = header.u8();
    unit.abbreviationOffset = header.sized(encoding.offsetSize);
  } else {
    unit.type = inTypesSection ? DW_UT_type : DW_UT_compile;
    unit.abbreviationOffset = header.sized(encoding.offsetSize);
    encoding.addressSize = header.u8();
  }
  if (encoding.addressSize != 4 && encoding.addressSize != 8)
    header.reject("unsupported address size " + Twine(unsigned(encoding.addressSize)));
  if (unit.type < DW_UT_compile || unit.type > DW_UT_split_type)
    header.reject("unknown unit type " + hex(unit.type));

  if (unit.type != DW_UT_compile && unit.type != DW_UT_partial)
    unit.signature = header.u64();
  if (unit.isTypeUnit())
    unit.signedType = InputOffset(
        unit.begin.value + std::min<uint64_t>(header.sized(encoding.offsetSize), unit.size()));
  unit.firstDie = InputOffset(header.offset());
  return unit;
}

void readUnitRoot(Unit &unit) {
  // A split unit has no attribute for this: its table starts right after the section's header.
  if (unit.type == DW_UT_split_compile || unit.type == DW_UT_split_type)
    unit.strOffsetsBase = 2 * unit.encoding.offsetSize;

  Die root = unit.root();
  root.forEachValue([&](const Value &value) {
    switch (value.spec->name) {
    case DW_AT_language:
      unit.language = value.number;
      break;
    case DW_AT_str_offsets_base:
      unit.strOffsetsBase = value.number;
      break;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
      unit.addrBase = value.number;
      break;
    case DW_AT_rnglists_base:
      unit.rnglistsBase = value.number;
      break;
    case DW_AT_loclists_base:
      unit.loclistsBase = value.number;
      break;
    case DW_AT_stmt_list:
      unit.lineTable = value.number;
      break;
    case DW_AT_GNU_dwo_id:
      unit.signature = value.number;
      break;
    default:
      break;
    }
  });
  if (Value low = root.find(DW_AT_low_pc, ValueKind::Address))
    unit.baseAddress = unit.address(low);
}

} // namespace dsymkit
