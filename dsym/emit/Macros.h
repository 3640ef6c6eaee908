#pragma once

#include "emit/UnitBuilder.h"

namespace dsymkit {

// Each appends the table at `offset` to its section, and its new offset to .debug_info.

/// The format before DWARF 5, which holds its text in place.
void copyMacroInfo(UnitBuilder &builder, uint64_t offset);
void copyMacros(UnitBuilder &builder, uint64_t offset);

/// Appends the imported tables that this unit owns, and records where each starts.
void copyImportedMacros(UnitBuilder &builder, std::span<MacroImports::Table> tables,
                        bool mayBeDamaged);

} // namespace dsymkit
