// Loads the sources, and decides which threads work on which.
#pragma once

#include "live/Mark.h"
#include "support/Workers.h"

namespace dsymkit {

/// The work to do on a loaded source. `outlines` is the worker's, to reuse. If the source has one
/// unit, the first must be left as that unit's.
using AnalyzeSource =
    llvm::function_ref<void(std::span<UnitGraph> units, std::vector<Outline> &outlines)>;

/// The second half of loading, which the analysis of a source calls. A failure is a warning.
void loadAddresses(Source &source);

/// Puts a batch of sources in front of those in `link`. A later batch holds the modules that the
/// earlier ones import, whose definitions must come first.
///
/// Each source is one task, which analyses it while its pages are in cache. Threads that run out of
/// sources join the loops inside a large one, such as the object that LTO makes.
///
/// A source that cannot be loaded gets a warning, and no units.
void addSources(const Workers &workers, std::span<Source *const> batch, const InputOptions &options,
                AnalyzeSource analyze, LinkGraph &link, Diagnostics &diagnostics);

/// Lists and numbers the units, once all sources are there.
void numberUnits(LinkGraph &link);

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
  explicit SourceReleaser(std::vector<const Source *> sourceOfEach);
  /// True if that was the source's last.
  bool finished(size_t number);

private:
  struct Progress {
    size_t units = 0;
    size_t unitsPerRelease = 0;
    std::atomic<size_t> done = 0;
  };

  std::vector<const Source *> sources;
  /// Both are by unit, and only a source's first unit has its progress.
  std::vector<size_t> firstOfSource;
  std::vector<Progress> progress;
};

} // namespace dsymkit
