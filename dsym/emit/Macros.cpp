#include "emit/Macros.h"

namespace dsymkit {
namespace {

enum HeaderFlag : uint8_t { HasWideOffsets = 1, HasLineTable = 2, HasOperandTable = 4 };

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

void copyPooledMacro(UnitBuilder &builder, uint8_t kind, Cursor &cursor, unsigned offsetSize) {
  const Unit &unit = *builder.unit;
  bool isIndexed = kind == DW_MACRO_define_strx || kind == DW_MACRO_undef_strx;
  bool defines = kind == DW_MACRO_define_strx || kind == DW_MACRO_define_strp;
  if (!isIndexed && !defines && kind != DW_MACRO_undef_strp)
    cursor.reject("unsupported kind of macro entry " + hex(kind));
  builder[Part::Macro].u8(defines ? DW_MACRO_define_strp : DW_MACRO_undef_strp);
  builder[Part::Macro].uleb(cursor.uleb());
  uint64_t text = isIndexed ? unit.indexedStringOffset(cursor.uleb()) : cursor.sized(offsetSize);
  builder.hole(Part::Macro, Fixup::String, builder.strings.addAt(unit.sections->str, text));
}

} // namespace

void copyMacroInfo(UnitBuilder &builder, uint64_t offset) {
  Cursor cursor(builder.unit->sections->macinfo, offset);
  const uint8_t *start = cursor.position();
  while (uint8_t kind = cursor.u8())
    if (!skipCommonEntry(kind == DW_MACINFO_vendor_ext ? uint8_t(DW_MACRO_define) : kind, cursor))
      cursor.reject("unknown kind of macro entry " + hex(kind));
  builder.offsetInto(Part::Info, Part::Macinfo, builder[Part::Macinfo].size());
  builder[Part::Macinfo].append({start, cursor.position()});
}

void copyMacros(UnitBuilder &builder, uint64_t offset) {
  Buffer &out = builder[Part::Macro];
  builder.offsetInto(Part::Info, Part::Macro, out.size());
  Cursor cursor(builder.unit->sections->macro, offset);
  out.u16(cursor.u16());
  uint8_t flags = cursor.u8();
  unsigned offsetSize = flags & HasWideOffsets ? 8 : 4;
  if (flags & HasOperandTable)
    cursor.reject("macro tables with their own kinds of entry are not supported");
  out.u8(flags & HasLineTable);
  if (flags & HasLineTable) {
    cursor.skip(offsetSize);
    builder.offsetOfLineTable(Part::Macro);
  }
  while (uint8_t kind = cursor.u8()) {
    const uint8_t *start = cursor.position() - 1;
    if (skipCommonEntry(kind, cursor)) {
      out.append({start, cursor.position()});
    } else if (kind == DW_MACRO_import) {
      cursor.skip(offsetSize);
      builder.graph->warn("DW_MACRO_import is not supported",
                          "the macros that it brings are left out");
    } else {
      copyPooledMacro(builder, kind, cursor, offsetSize);
    }
  }
  out.u8(0);
}

} // namespace dsymkit
