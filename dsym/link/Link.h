#pragma once

#include "index/Entry.h"
#include "input/Options.h"
#include "macho/Companion.h"
#include "macho/DebugMap.h"
#include "support/Diagnostics.h"

namespace dsymkit {

struct EngineOptions {
  InputOptions input;
  std::optional<Accelerator> accelerator;
  OffsetLimit limit;
};

/// The bytes of .debug_info that an object has, and those that it gave to the dSYM.
struct Contribution {
  std::string path;
  uint64_t inputSize = 0;
  uint64_t outputSize = 0;
};

struct LinkedSlice {
  uint64_t size = 0;
  /// The text of its Relocations file.
  Chunks relocations;
  std::vector<Contribution> contributions;
};

/// Links the debug info of one architecture, and writes it to `out` as a Mach-O file.
LinkedSlice linkSlice(const Workers &workers, const DebugMap &map, const EngineOptions &options,
                      FileRegion out, Diagnostics &diagnostics);

} // namespace dsymkit
