#include "emit/Macros.h"

#include "dwarf/MacroTable.h"

namespace dsymkit {
namespace {

void forEachImport(const Unit &unit, uint64_t table, llvm::function_ref<void(uint64_t)> visit) try {
  MacroReader reader(unit, table, /*isInMacinfo=*/false);
  for (MacroEntry entry; reader.next(entry);)
    if (entry.kind == MacroEntry::Import)
      visit(entry.offset);
} catch (const Error &) {
  return; // The damage is reported when the table is written.
}

void writeMacroHeader(ShardBuilder &builder, uint16_t version, bool hasLineTable) {
  builder[SectionId::Macro].u16(version);
  builder[SectionId::Macro].u8(hasLineTable ? MacroReader::HasLineTable : 0);
  if (hasLineTable)
    builder.offsetOfLineTable(SectionId::Macro);
}

void copyEntries(ShardBuilder &builder, const MacroTables::Table &table) {
  Buffer &out = builder[table.section()];
  const PrefixMap *prefixMap = builder.strings.prefixMap;
  MacroReader reader(*builder.unit, table.inputOffset, table.isInMacinfo);
  if (!table.isInMacinfo)
    writeMacroHeader(builder, reader.version, reader.hasLineTable);
  for (MacroEntry entry; reader.next(entry);) {
    if (entry.kind == MacroEntry::Import) {
      out.u8(DW_MACRO_import);
      writeOffsetOfMacros(builder, SectionId::Macro, entry.offset, /*isInMacinfo=*/false);
    } else if (entry.kind == MacroEntry::Define || entry.kind == MacroEntry::Undefine) {
      out.u8(entry.kind == MacroEntry::Define ? DW_MACRO_define_strp : DW_MACRO_undef_strp);
      out.uleb(entry.line);
      builder.relocated(SectionId::Macro, Relocation::ShardString,
                        builder.strings.addAt(builder.unit->sections->str, entry.offset));
    } else if (auto mapped = prefixMap && entry.kind == MacroEntry::InPlace
                                 ? prefixMap->mapText(entry.text)
                                 : std::nullopt) {
      out.append({entry.bytes.data(), entry.text.bytes_begin()});
      out.string(*mapped);
    } else {
      out.append(entry.bytes);
    }
  }
}

} // namespace

void MacroTables::collect(std::span<Shard> shards) {
  for (uint32_t owner = 0; owner < shards.size(); ++owner) {
    Shard &shard = shards[owner];
    const Unit &unit = shard.input();
    if (shard.kind != Shard::Unit || !shard.opensUnit() || !shard.graph->policy.keepsData ||
        (unit.sections->macro.empty() && unit.sections->macinfo.empty()))
      continue;
    auto add = [&](uint64_t offset, bool isInMacinfo = false) {
      if (numbers.try_emplace({shard.graph->source, isInMacinfo, offset}, tables.size()).second)
        tables.push_back({offset, isInMacinfo, owner});
    };
    uint32_t first = tables.size();
    for (uint16_t attribute : {DW_AT_macro_info, DW_AT_macros, DW_AT_GNU_macros})
      if (Value table = unit.root().find(attribute, ValueKind::SectionOffset))
        add(table.number, attribute == DW_AT_macro_info);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (uint32_t next = first; next < tables.size(); ++next)
      if (!tables[next].isInMacinfo)
        forEachImport(unit, tables[next].inputOffset, add);
    shard.macroTables = {first, tables.size()};
  }
}

void copyMacroTables(ShardBuilder &builder) {
  auto [first, end] = builder.shard->macroTables;
  for (MacroTables::Table &table :
       std::span(builder.context->macroTables.tables).first(end).subspan(first)) {
    table.start = builder[table.section()].size();
    try {
      builder.writeOrRollBack(table.section(), [&] { copyEntries(builder, table); });
    } catch (const Error &error) {
      builder.warn(WarningId::DamagedMacros, error.what(), "a table's macros are left out");
      // Units point here all the same.
      if (!table.isInMacinfo)
        writeMacroHeader(builder, builder.version >= 5 ? 5 : 4, /*hasLineTable=*/false);
    }
    builder[table.section()].u8(0);
  }
}

void writeOffsetOfMacros(ShardBuilder &builder, SectionId section, uint64_t offset,
                         bool isInMacinfo) {
  const auto &numbers = builder.context->macroTables.numbers;
  auto table = numbers.find({builder.source, isInMacinfo, offset});
  if (table == numbers.end())
    fail("no unit has a macro table at " + hex(offset));
  builder.relocated(section, Relocation::MacroTable, table->second);
}

} // namespace dsymkit
