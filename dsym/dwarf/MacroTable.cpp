#include "dwarf/MacroTable.h"

namespace dsymkit {

MacroReader::MacroReader(const Unit &unit, uint64_t offset, bool isInMacinfo)
    : unit(unit), cursor(isInMacinfo ? unit.sections->macinfo : unit.sections->macro, offset),
      isInMacinfo(isInMacinfo) {
  if (isInMacinfo)
    return;
  version = cursor.u16();
  uint8_t flags = cursor.u8();
  if (flags & HasOperandTable)
    cursor.reject("macro tables with their own kinds of entry are not supported");
  offsetSize = flags & HasWideOffsets ? 8 : 4;
  hasLineTable = flags & HasLineTable;
  cursor.skip(hasLineTable ? offsetSize : 0);
}

bool MacroReader::next(MacroEntry &entry) {
  const uint8_t *start = cursor.position();
  uint8_t code = cursor.u8();
  if (code == 0)
    return false;
  bool isIndexed = code == DW_MACRO_define_strx || code == DW_MACRO_undef_strx;
  bool defines = code == DW_MACRO_define_strx || code == DW_MACRO_define_strp;
  // The two formats give the first four kinds the same codes.
  if (code <= DW_MACRO_undef || (isInMacinfo && code == DW_MACINFO_vendor_ext)) {
    entry.kind = MacroEntry::InPlace;
    cursor.uleb();
    entry.text = cursor.string();
  } else if (code <= DW_MACRO_end_file) {
    entry.kind = MacroEntry::File;
    for (int operands = code == DW_MACRO_start_file ? 2 : 0; operands > 0; --operands)
      cursor.uleb();
  } else if (!isInMacinfo && code == DW_MACRO_import) {
    entry.kind = MacroEntry::Import;
    entry.offset = cursor.sized(offsetSize);
  } else if (!isInMacinfo && (isIndexed || defines || code == DW_MACRO_undef_strp)) {
    entry.kind = defines ? MacroEntry::Define : MacroEntry::Undefine;
    entry.line = cursor.uleb();
    entry.offset = isIndexed ? unit.indexedStringOffset(cursor.uleb()) : cursor.sized(offsetSize);
  } else {
    cursor.reject("unsupported kind of macro entry " + hex(code));
  }
  entry.bytes = {start, cursor.position()};
  return true;
}

} // namespace dsymkit
