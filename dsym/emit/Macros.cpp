#include "emit/Macros.h"

#include "dwarf/MacroTable.h"

namespace dsymkit {
namespace {

void writeHeader(UnitBuilder &builder, uint16_t version, bool hasLineTable) {
  builder[Part::Macro].u16(version);
  builder[Part::Macro].u8(hasLineTable ? MacroReader::HasLineTable : 0);
  if (hasLineTable)
    builder.offsetOfLineTable(Part::Macro);
}

void copyTable(UnitBuilder &builder, uint64_t offset) {
  Buffer &out = builder[Part::Macro];
  MacroReader reader(*builder.unit, offset);
  writeHeader(builder, reader.version, reader.hasLineTable);
  for (MacroEntry entry; reader.next(entry);) {
    if (entry.kind == MacroEntry::InPlace) {
      out.append(entry.bytes);
    } else if (entry.kind == MacroEntry::Import) {
      auto table = builder.macroImports->numbers.find({builder.source, entry.offset});
      if (table == builder.macroImports->numbers.end())
        fail("a macro table that is not a unit's has an import");
      out.u8(DW_MACRO_import);
      builder.hole(Part::Macro, Fixup::MacroTable, table->second);
    } else {
      out.u8(entry.kind == MacroEntry::Define ? DW_MACRO_define_strp : DW_MACRO_undef_strp);
      out.uleb(entry.line);
      builder.hole(Part::Macro, Fixup::String,
                   builder.strings.addAt(builder.unit->sections->str, entry.offset));
    }
  }
  out.u8(0);
}

bool isSound(UnitBuilder &builder, uint64_t table) try {
  builder.rehearse([&] { copyTable(builder, table); });
  return true;
} catch (const Error &error) {
  builder.graph->warn(WarningId::DamagedMacros, error.what(),
                      "an imported table's macros are left out");
  return false;
}

} // namespace

void copyMacroInfo(UnitBuilder &builder, uint64_t offset) {
  builder.offsetInto(Part::Info, Part::Macinfo, builder[Part::Macinfo].size());
  builder[Part::Macinfo].append(macroInfoAt(*builder.unit, offset));
}

void copyMacros(UnitBuilder &builder, uint64_t offset) {
  builder.offsetInto(Part::Info, Part::Macro, builder[Part::Macro].size());
  copyTable(builder, offset);
}

void copyImportedMacros(UnitBuilder &builder, std::span<MacroImports::Table> tables,
                        bool mayBeDamaged) {
  for (MacroImports::Table &table : tables) {
    table.start = builder[Part::Macro].size();
    if (!mayBeDamaged || isSound(builder, table.inputOffset)) {
      copyTable(builder, table.inputOffset);
    } else { // Other units point here all the same.
      writeHeader(builder, builder.unit->encoding.version >= 5 ? 5 : 4, /*hasLineTable=*/false);
      builder[Part::Macro].u8(0);
    }
  }
}

} // namespace dsymkit
