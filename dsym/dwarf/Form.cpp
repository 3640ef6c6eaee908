#include "dwarf/Form.h"

namespace dsymkit {
namespace {

/// DWARF 2 and 3 spell an offset as a constant.
bool holdsOffsetBeforeDwarf4(uint64_t name) {
  return mayHoldLocationList(name) ||
         llvm::is_contained({DW_AT_stmt_list, DW_AT_ranges, DW_AT_macro_info, DW_AT_GNU_macros,
                             DW_AT_LLVM_stmt_sequence, DW_AT_GNU_locviews},
                            name);
}

bool blockHoldsExpression(uint64_t name) {
  return mayHoldLocationList(name) ||
         llvm::is_contained({DW_AT_data_location, DW_AT_byte_size, DW_AT_lower_bound,
                             DW_AT_upper_bound, DW_AT_count, DW_AT_allocated, DW_AT_associated,
                             DW_AT_call_value, DW_AT_call_target, DW_AT_GNU_call_site_value,
                             DW_AT_GNU_call_site_target},
                            name);
}

bool holdsCodeAddress(uint64_t name) {
  return llvm::is_contained({DW_AT_low_pc, DW_AT_call_pc, DW_AT_call_return_pc}, name);
}

} // namespace

uint64_t indexAndOffsetIn(Bytes expression) {
  Cursor cursor({"an address's expression", expression});
  bool isIndex = llvm::is_contained({DW_OP_addrx, DW_OP_GNU_addr_index}, cursor.u8());
  uint64_t index = cursor.uleb();
  bool hasOffset = cursor.u8() == DW_OP_const4u;
  uint32_t offset = cursor.u32();
  if (!isIndex || !hasOffset || cursor.u8() != DW_OP_plus || !cursor.atEnd())
    cursor.reject("it is not an index plus an offset");
  return index << 32 | offset;
}

bool mayHoldLocationList(uint64_t name) {
  return llvm::is_contained({DW_AT_location, DW_AT_frame_base, DW_AT_string_length,
                             DW_AT_return_addr, DW_AT_segment, DW_AT_static_link,
                             DW_AT_use_location, DW_AT_vtable_elem_location,
                             DW_AT_data_member_location},
                            name);
}

AttributeSpec describeAttribute(uint64_t name, uint64_t form, Encoding encoding) {
  using enum ValueKind;
  using enum Layout;
  if (name > UINT16_MAX)
    fail("unknown attribute " + hex(name));
  auto spec = [&](ValueKind kind, Layout layout, uint8_t size = 0, int64_t value = 0) {
    return AttributeSpec{uint16_t(name), uint16_t(form), kind, layout, size, value};
  };
  auto block = [&](uint8_t countSize) {
    return spec(blockHoldsExpression(name) ? Expression : Block, Counted, countSize);
  };
  auto word = [&](uint8_t size) {
    bool isOffset = encoding.version < 4 && holdsOffsetBeforeDwarf4(name);
    return spec(isOffset ? SectionOffset : Constant, Fixed, size);
  };

  // clang-format off
  switch (form) {
  case DW_FORM_flag:
  case DW_FORM_data1: return spec(Constant, Fixed, 1);
  case DW_FORM_data2: return spec(Constant, Fixed, 2);
  case DW_FORM_data4: return word(4);
  case DW_FORM_data8: return word(8);
  case DW_FORM_udata: return spec(Constant, Uleb);
  case DW_FORM_sdata: return spec(Constant, Sleb);
  case DW_FORM_flag_present: return spec(Constant, Implicit, 0, 1);
  case DW_FORM_implicit_const: return spec(Constant, Implicit);
  case DW_FORM_data16: return spec(Block, Wide, 16);
  case DW_FORM_block: return block(0);
  case DW_FORM_block1: return block(1);
  case DW_FORM_block2: return block(2);
  case DW_FORM_block4: return block(4);
  case DW_FORM_exprloc: return holdsCodeAddress(name) ? spec(Address, IndexOffset) : spec(Expression, Counted);
  case DW_FORM_string: return spec(String, Terminated);
  case DW_FORM_strp:
  case DW_FORM_line_strp: return spec(String, Fixed, encoding.offsetSize);
  case DW_FORM_strx:
  case DW_FORM_GNU_str_index: return spec(String, Uleb);
  case DW_FORM_strx1:
  case DW_FORM_strx2:
  case DW_FORM_strx3:
  case DW_FORM_strx4: return spec(String, Fixed, form - DW_FORM_strx1 + 1);
  case DW_FORM_ref1:
  case DW_FORM_ref2:
  case DW_FORM_ref4:
  case DW_FORM_ref8: return spec(Reference, Fixed, 1 << (form - DW_FORM_ref1));
  case DW_FORM_ref_udata: return spec(Reference, Uleb);
  case DW_FORM_ref_addr: return spec(Reference, Fixed, encoding.refAddrSize());
  case DW_FORM_ref_sig8: return spec(Signature, Fixed, 8);
  case DW_FORM_addr: return spec(Address, Fixed, encoding.addressSize);
  case DW_FORM_addrx:
  case DW_FORM_GNU_addr_index: return spec(Address, Uleb);
  case DW_FORM_addrx1:
  case DW_FORM_addrx2:
  case DW_FORM_addrx3:
  case DW_FORM_addrx4: return spec(Address, Fixed, form - DW_FORM_addrx1 + 1);
  case DW_FORM_LLVM_addrx_offset: return spec(Address, IndexOffset);
  case DW_FORM_sec_offset: return spec(SectionOffset, Fixed, encoding.offsetSize);
  case DW_FORM_loclistx:
  case DW_FORM_rnglistx: return spec(SectionOffset, Uleb);
  // clang-format on
  case DW_FORM_GNU_ref_alt:
  case DW_FORM_GNU_strp_alt:
  case DW_FORM_ref_sup4:
  case DW_FORM_ref_sup8:
  case DW_FORM_strp_sup:
    fail(FormEncodingString(form) + " points into a supplementary file, such as dwz makes");
  default:
    fail("unsupported form " + hex(form));
  }
}

} // namespace dsymkit
