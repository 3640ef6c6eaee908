// Loops over the units of a link, which give the pages of their sources back as they go.
#pragma once

#include "live/Mark.h"
#include "support/Workers.h"

namespace dsymkit {

/// Runs `work(unit)` for each unit of the link, in parallel.
void forEachUnit(const Workers &workers, const LinkGraph &link,
                 llvm::function_ref<void(UnitGraph &)> work);

/// Runs `work(unit)` for each unit, and releases each source after its last.
void forEachUnitReleasing(const Workers &workers, std::span<UnitGraph *const> units,
                          llvm::function_ref<void(UnitGraph &)> work);

/// Releases a source once each of its units in a list has been visited. A large one with many
/// units, as Go and LTO make, is also released a few times on the way. Thread-safe.
class SourceReleaser {
public:
  /// A source's units must be neighbours.
  explicit SourceReleaser(std::span<const Source *const> sourceOfEach);
  /// True if that was the source's last.
  bool finished(size_t number);

private:
  struct Progress {
    const Source *source;
    size_t units = 0;
    size_t unitsPerRelease = 0;
    std::atomic<size_t> done = 0;
  };

  std::deque<Progress> bySource;
  std::vector<Progress *> byUnit;
};

} // namespace dsymkit
