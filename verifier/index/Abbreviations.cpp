#include "index/Abbreviations.h"

#include "support/DwarfNames.h"

#include <dwarf.h>

#include <set>

namespace dsymkit::verify {
namespace {

bool isConstant(uint64_t form) {
  return form == DW_FORM_data1 || form == DW_FORM_data2 || form == DW_FORM_data4 ||
         form == DW_FORM_data8 || form == DW_FORM_udata;
}

bool isReference(uint64_t form) {
  return form == DW_FORM_ref1 || form == DW_FORM_ref2 || form == DW_FORM_ref4 ||
         form == DW_FORM_ref8 || form == DW_FORM_ref_udata;
}

/// What `attribute` should have had instead of `form`, or null if the form is right.
const char *expectedForm(uint64_t attribute, uint64_t form, Dialect dialect) {
  bool isGdb = dialect != Dialect::Standard;
  switch (attribute) {
  case DW_IDX_compile_unit:
  case DW_IDX_type_unit:
    return isConstant(form) ? nullptr : "a constant";
  case DW_IDX_die_offset:
    return isReference(form) || (isGdb && form == DW_FORM_ref_addr) ? nullptr : "a reference";
  case DW_IDX_parent:
    return isReference(form) || form == DW_FORM_flag_present || (isGdb && isConstant(form))
               ? nullptr
               : "a reference or DW_FORM_flag_present";
  case DW_IDX_type_hash:
    return form == DW_FORM_data8 ? nullptr : "DW_FORM_data8";
  default:
    return nullptr;
  }
}

Abbreviation decodeOne(Cursor &cursor, uint64_t code, Place place, const Table &table,
                       Findings &findings) {
  auto report = [&](Check check, const auto &...message) {
    findings.add(check, place, "abbreviation ", code, " ", message...);
  };
  Abbreviation abbreviation;
  uint64_t tag = cursor.leb();
  if (tag == 0 || tag > DW_TAG_hi_user)
    report(Check::AbbrevTable, "has the invalid tag ", Hex{tag});
  else
    abbreviation.tag = tag;

  std::set<uint64_t> seen;
  while (true) {
    uint64_t attribute = cursor.leb();
    uint64_t form = cursor.leb();
    if (attribute == 0 && form == 0)
      break;
    if (!seen.insert(attribute).second)
      report(Check::AbbrevTable, "has ", indexAttributeName(attribute), " twice");

    std::optional<unsigned> size =
        isLebForm(form) || form == DW_FORM_sdata
            ? Abbreviation::Field::leb
            : fixedSizeOf(form, {.offset = table.offsetSize, .refAddr = table.offsetSize});
    if (!size || form == DW_FORM_addr || form == DW_FORM_implicit_const) {
      report(Check::AbbrevForm, "gives ", indexAttributeName(attribute), " ", formName(form),
             ", which cannot appear in an index");
      abbreviation.isDecodable = false;
      continue;
    }
    if (const char *expected = expectedForm(attribute, form, table.dialect))
      report(Check::AbbrevForm, "gives ", indexAttributeName(attribute), " ", formName(form),
             ", expected ", expected);
    if (*size != 0)
      abbreviation.fields.push_back({attribute, uint8_t(*size)});
    if (attribute == DW_IDX_parent)
      abbreviation.parentKind = *size == 0 ? ParentKind::NotIndexed : ParentKind::Offset;
    abbreviation.hasDie |= attribute == DW_IDX_die_offset && *size != 0;
  }
  if (!seen.contains(DW_IDX_die_offset) && table.dialect != Dialect::Gdb1)
    report(Check::AbbrevTable, "has no DW_IDX_die_offset");
  return abbreviation;
}

} // namespace

std::optional<Abbreviations> decodeAbbreviations(Cursor cursor, const Table &table,
                                                 Findings &findings) {
  Abbreviations abbreviations;
  Place place = table.placeOf(cursor.position());
  try {
    while (uint64_t code = cursor.leb()) {
      if (!abbreviations.emplace(code, decodeOne(cursor, code, place, table, findings)).second)
        findings.add(Check::AbbrevTable, place, "abbreviation ", code, " is defined twice");
      place = table.placeOf(cursor.position());
    }
  } catch (const InputError &error) {
    findings.add(Check::AbbrevTable, place, "the abbreviation table is cut short: ", error.what());
    return std::nullopt;
  }
  return abbreviations;
}

} // namespace dsymkit::verify
