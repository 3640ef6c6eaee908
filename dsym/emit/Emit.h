// The start of emit/. The output is divided into shards, each of which one task encodes. A
// DieWriter carries out a Plan for each DIE, and the bytes go to a ShardBuilder. link/Layout then
// places the shards, and applies their relocations.

#pragma once

#include "emit/Macros.h"
#include "types/Units.h"

namespace dsymkit {

struct EmittedDwarf {
  Accelerator accelerator = Accelerator::None;
  /// In output order. Those of one source are neighbours.
  std::vector<Shard> shards;
  KeyTable stringSlots, lineStringSlots;
  MacroTables macroTables;
};

/// Throws if a section cannot be so large.
using CheckSize = llvm::function_ref<void(StringRef section, uint64_t size)>;

/// Encodes all that is kept, and uses the pieces up. With no `accelerator`, the index is
/// .debug_names if any unit is DWARF 5, and otherwise the Apple tables.
std::unique_ptr<EmittedDwarf> emitDwarf(const Workers &workers, LinkGraph &link,
                                        const InputOptions &options,
                                        std::optional<Accelerator> accelerator, CheckSize checkSize,
                                        Diagnostics &diagnostics);

} // namespace dsymkit
