#pragma once

#include <cstdint>

namespace dsymkit {

struct ShrinkRequest {
  bool keepsOnlyBacktraces = false;

  /// Whether something must go from the file, so that the old DWARF will not do at any size.
  bool removesContents() const { return keepsOnlyBacktraces; }
};

/// In order of how much was done.
enum class ShrinkOutcome : uint8_t {
  ShrunkAlready,
  /// New DWARF would have made the file larger, so it keeps the old.
  NoGain,
  Shrunk,
};

} // namespace dsymkit
