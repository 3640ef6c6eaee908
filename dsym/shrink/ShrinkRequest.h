#pragma once

#include "support/PrefixMap.h"

namespace dsymkit {

struct ShrinkRequest {
  bool keepsOnlyBacktraces = false;
  PrefixMap prefixMap;
  bool allowsGrowth = false;

  /// Whether something must go from the file, so that no old byte of DWARF may stay in it.
  bool removesContents() const { return keepsOnlyBacktraces || !prefixMap.empty(); }
  /// Whether the old DWARF will not do at any size.
  bool needsNewDwarf() const { return allowsGrowth || removesContents(); }
};

/// In order of how much was done.
enum class ShrinkOutcome : uint8_t {
  ShrunkAlready,
  /// New DWARF would have made the file larger, so it keeps the old.
  NoGain,
  Shrunk,
};

} // namespace dsymkit
