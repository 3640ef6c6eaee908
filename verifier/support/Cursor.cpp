#include "support/Cursor.h"

#include "support/Text.h"

#include <dwarf.h>

namespace dsymkit::verify {

std::optional<unsigned> fixedSizeOf(uint64_t form, FormSizes sizes) {
  switch (form) {
  case DW_FORM_flag_present:
  case DW_FORM_implicit_const:
    return 0;
  case DW_FORM_data1:
  case DW_FORM_ref1:
  case DW_FORM_flag:
  case DW_FORM_strx1:
  case DW_FORM_addrx1:
    return 1;
  case DW_FORM_data2:
  case DW_FORM_ref2:
  case DW_FORM_strx2:
  case DW_FORM_addrx2:
    return 2;
  case DW_FORM_strx3:
  case DW_FORM_addrx3:
    return 3;
  case DW_FORM_data4:
  case DW_FORM_ref4:
  case DW_FORM_ref_sup4:
  case DW_FORM_strx4:
  case DW_FORM_addrx4:
    return 4;
  case DW_FORM_data8:
  case DW_FORM_ref8:
  case DW_FORM_ref_sig8:
  case DW_FORM_ref_sup8:
    return 8;
  case DW_FORM_data16:
    return 16;
  case DW_FORM_addr:
    return sizes.address;
  case DW_FORM_ref_addr:
    return sizes.refAddr;
  case DW_FORM_strp:
  case DW_FORM_line_strp:
  case DW_FORM_strp_sup:
  case DW_FORM_sec_offset:
  case DW_FORM_GNU_ref_alt:
  case DW_FORM_GNU_strp_alt:
    return sizes.offset;
  default:
    return std::nullopt;
  }
}

bool isLebForm(uint64_t form) {
  switch (form) {
  case DW_FORM_udata:
  case DW_FORM_ref_udata:
  case DW_FORM_strx:
  case DW_FORM_addrx:
  case DW_FORM_loclistx:
  case DW_FORM_rnglistx:
  case DW_FORM_GNU_addr_index:
  case DW_FORM_GNU_str_index:
    return true;
  default:
    return false;
  }
}

Cursor::InitialLength Cursor::initialLength() {
  constexpr uint64_t dwarf64Escape = 0xffffffff;
  uint64_t length = fixed(4);
  return length == dwarf64Escape ? InitialLength{fixed(8), 8} : InitialLength{length, 4};
}

uint64_t Cursor::wideLeb() {
  uint64_t value = 0;
  for (uint64_t shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
    byte = fixed(1);
    value |= shift < 64 ? (byte & 0x7f) << shift : 0;
  }
  return value;
}

int64_t Cursor::signedLeb() {
  uint64_t start = at;
  uint64_t value = wideLeb();
  uint64_t bits = 7 * (at - start);
  bool isNegative = bytes[at - 1] & 0x40;
  return int64_t(isNegative && bits < 64 ? value | UINT64_MAX << bits : value);
}

std::string_view Cursor::string() {
  std::string_view text = take(std::min(bytes.find('\0', at), bytes.size()) - at);
  skip(1);
  return text;
}

uint64_t Cursor::longLeb() {
  // An assembler may pad a number with any count of zero digits.
  uint64_t start = at;
  uint64_t value = 0;
  for (uint64_t shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
    byte = fixed(1);
    uint64_t digit = byte & 0x7f;
    if (digit == 0)
      continue;
    if (shift + std::bit_width(digit) > 64)
      throw InputError("the number at ", Hex{start}, " has more than 64 bits");
    value |= digit << shift;
  }
  return value;
}

void Cursor::throwTruncated() const {
  throw InputError("the data at ", Hex{at}, " runs past its end, ", Hex{bytes.size()});
}

} // namespace dsymkit::verify
