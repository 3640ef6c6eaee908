#include "dwarf/MacroTable.h"

namespace dsymkit {
namespace {

/// Steps over the operands of the entries that both formats have. False for any other entry.
bool skipCommonEntry(uint8_t kind, Cursor &cursor) {
  switch (kind) {
  case DW_MACRO_define:
  case DW_MACRO_undef:
    cursor.uleb();
    cursor.string();
    return true;
  case DW_MACRO_start_file:
    cursor.uleb();
    cursor.uleb();
    return true;
  default:
    return kind == DW_MACRO_end_file;
  }
}

} // namespace

MacroReader::MacroReader(const Unit &unit, uint64_t offset)
    : unit(unit), cursor(unit.sections->macro, offset) {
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
  if (skipCommonEntry(code, cursor)) {
    entry.kind = MacroEntry::InPlace;
  } else if (code == DW_MACRO_import) {
    entry.kind = MacroEntry::Import;
    entry.offset = cursor.sized(offsetSize);
  } else if (isIndexed || defines || code == DW_MACRO_undef_strp) {
    entry.kind = defines ? MacroEntry::Define : MacroEntry::Undefine;
    entry.line = cursor.uleb();
    entry.offset = isIndexed ? unit.indexedStringOffset(cursor.uleb()) : cursor.sized(offsetSize);
  } else {
    cursor.reject("unsupported kind of macro entry " + hex(code));
  }
  entry.bytes = {start, cursor.position()};
  return true;
}

Bytes macroInfoAt(const Unit &unit, uint64_t offset) {
  Cursor cursor(unit.sections->macinfo, offset);
  const uint8_t *start = cursor.position();
  while (uint8_t kind = cursor.u8())
    if (!skipCommonEntry(kind == DW_MACINFO_vendor_ext ? uint8_t(DW_MACRO_define) : kind, cursor))
      cursor.reject("unknown kind of macro entry " + hex(kind));
  return {start, cursor.position()};
}

} // namespace dsymkit
