// The start of emit/. Each unit is one task for a UnitWriter, which walks its kept pieces and
// carries out a Plan for each DIE. The bytes go to a UnitBuilder, and end as an OutputUnit, whose
// holes link/Layout fills.
#pragma once

#include "emit/Excerpts.h"
#include "emit/MacroImports.h"
#include "select/Sources.h"

namespace dsymkit {

struct EmittedUnits {
  Accelerator accelerator = Accelerator::None;
  /// In output order. Those of one source are neighbours.
  std::vector<OutputUnit> units;
  KeyTable stringSlots, lineStringSlots;
  MacroImports macroImports;
};

/// Writes every unit that has a kept piece, and uses the pieces up. With no `accelerator`, the
/// index is .debug_names if any unit is DWARF 5, and otherwise the Apple tables.
std::unique_ptr<EmittedUnits> emitUnits(const Workers &workers, LinkGraph &link,
                                        const Excerpts &excerpts, uint64_t stretchSize,
                                        std::optional<Accelerator> accelerator,
                                        Diagnostics &diagnostics);

SourceReleaser releaserFor(std::span<const OutputUnit> units);

} // namespace dsymkit
