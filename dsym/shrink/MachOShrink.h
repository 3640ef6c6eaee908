#pragma once

#include "reindex/MachOReindex.h"
#include "shrink/ShrinkRequest.h"
#include "support/Diagnostics.h"

namespace dsymkit {

struct ShrunkSlice {
  uint64_t size = 0;
  /// Nothing for a slice without DWARF.
  std::optional<ShrinkOutcome> outcome;
};

/// Writes one slice of a dSYM to `out`, shrunk and indexed.
ShrunkSlice shrinkSlice(const Workers &workers, const MachOFile &dsym, const ShrinkRequest &request,
                        Accelerator accelerator, FileRegion out, Diagnostics &diagnostics);

} // namespace dsymkit
