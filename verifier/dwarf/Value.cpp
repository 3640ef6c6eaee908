#include "dwarf/Value.h"

#include "support/Findings.h"

#include <dwarf.h>

namespace dsymkit::verify {

FormClass classOf(uint16_t form) {
  switch (form) {
  case DW_FORM_addr:
  case DW_FORM_addrx:
  case DW_FORM_addrx1:
  case DW_FORM_addrx2:
  case DW_FORM_addrx3:
  case DW_FORM_addrx4:
  case DW_FORM_GNU_addr_index:
  case DW_FORM_LLVM_addrx_offset:
    return FormClass::Address;
  case DW_FORM_block:
  case DW_FORM_block1:
  case DW_FORM_block2:
  case DW_FORM_block4:
    return FormClass::Block;
  case DW_FORM_data1:
  case DW_FORM_data2:
  case DW_FORM_data4:
  case DW_FORM_data8:
  case DW_FORM_data16:
  case DW_FORM_sdata:
  case DW_FORM_udata:
  case DW_FORM_implicit_const:
    return FormClass::Constant;
  case DW_FORM_exprloc:
    return FormClass::Expression;
  case DW_FORM_flag:
  case DW_FORM_flag_present:
    return FormClass::Flag;
  case DW_FORM_loclistx:
  case DW_FORM_rnglistx:
    return FormClass::ListIndex;
  case DW_FORM_ref1:
  case DW_FORM_ref2:
  case DW_FORM_ref4:
  case DW_FORM_ref8:
  case DW_FORM_ref_udata:
  case DW_FORM_ref_addr:
  case DW_FORM_ref_sig8:
  case DW_FORM_ref_sup4:
  case DW_FORM_ref_sup8:
  case DW_FORM_GNU_ref_alt:
    return FormClass::Reference;
  case DW_FORM_sec_offset:
    return FormClass::SectionOffset;
  case DW_FORM_string:
  case DW_FORM_strp:
  case DW_FORM_line_strp:
  case DW_FORM_strp_sup:
  case DW_FORM_strx:
  case DW_FORM_strx1:
  case DW_FORM_strx2:
  case DW_FORM_strx3:
  case DW_FORM_strx4:
  case DW_FORM_GNU_str_index:
  case DW_FORM_GNU_strp_alt:
    return FormClass::String;
  default:
    return FormClass::Unknown;
  }
}

bool isInSharedFile(uint16_t form) {
  return form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8 || form == DW_FORM_GNU_ref_alt ||
         form == DW_FORM_strp_sup || form == DW_FORM_GNU_strp_alt;
}

void readValue(Cursor &cursor, FormSizes sizes, Value &value) {
  while (value.form == DW_FORM_indirect)
    value.form = std::min<uint64_t>(cursor.leb(), UINT16_MAX);
  switch (value.form) {
  case DW_FORM_string:
    value.bytes = cursor.string();
    break;
  case DW_FORM_block1:
    value.bytes = cursor.take(cursor.fixed(1));
    break;
  case DW_FORM_block2:
    value.bytes = cursor.take(cursor.fixed(2));
    break;
  case DW_FORM_block4:
    value.bytes = cursor.take(cursor.fixed(4));
    break;
  case DW_FORM_block:
  case DW_FORM_exprloc:
    value.bytes = cursor.take(cursor.leb());
    break;
  case DW_FORM_sdata:
    value.number = cursor.signedLeb();
    break;
  case DW_FORM_udata: // a 128-bit constant may come this way
    value.number = cursor.wideLeb();
    break;
  case DW_FORM_LLVM_addrx_offset:
    value.number = cursor.leb();
    value.bytes = cursor.take(4);
    break;
  default:
    if (isLebForm(value.form))
      value.number = cursor.leb();
    else if (std::optional<unsigned> size = fixedSizeOf(value.form, sizes))
      value.number = *size == 0 ? 1 : cursor.fixed(*size);
    else
      throw Fault(Check::UnitAbbrev, "form ", Hex{value.form}, " is unknown");
  }
}

} // namespace dsymkit::verify
