#include "emit/MacroImports.h"

#include "dwarf/MacroTable.h"

namespace dsymkit {
namespace {

void forEachImport(const Unit &unit, uint64_t table, llvm::function_ref<void(uint64_t)> visit) try {
  MacroReader reader(unit, table);
  for (MacroEntry entry; reader.next(entry);)
    if (entry.kind == MacroEntry::Import)
      visit(entry.offset);
} catch (const Error &) {
  return; // The damage is reported when the table is written.
}

} // namespace

void MacroImports::collect(std::span<OutputUnit> units) {
  for (uint32_t owner = 0; owner < units.size(); ++owner) {
    OutputUnit &unit = units[owner];
    if (unit.input->sections->macro.empty() || unit.stretch.continuesUnit() ||
        unit.source->keepsOnlyBacktraces)
      continue;
    auto add = [&](uint64_t offset) {
      if (numbers.try_emplace({unit.source, offset}, tables.size()).second)
        tables.push_back({offset, owner});
    };
    uint32_t first = tables.size();
    for (uint16_t attribute : {DW_AT_macros, DW_AT_GNU_macros})
      if (Value table = unit.input->root().find(attribute, ValueKind::SectionOffset))
        forEachImport(*unit.input, table.number, add);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (uint32_t next = first; next < tables.size(); ++next)
      forEachImport(*unit.input, tables[next].inputOffset, add);
    unit.ownedMacroTables = {first, tables.size()};
  }
}

} // namespace dsymkit
