#pragma once

#include "reindex/MachOReindex.h"
#include "support/Diagnostics.h"

namespace dsymkit {

struct ShrunkSlice {
  uint64_t size = 0;
  /// False if it was shrunk already.
  bool hasNewDwarf = false;
};

/// Writes one slice of a dSYM to `out`, shrunk and indexed.
ShrunkSlice shrinkSlice(const Workers &workers, const MachOFile &dsym, bool keepsOnlyBacktraces,
                        Accelerator accelerator, FileRegion out, Diagnostics &diagnostics);

} // namespace dsymkit
