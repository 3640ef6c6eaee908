#pragma once

#include "support/Warning.h"

#include <chrono>
#include <mutex>

namespace dsymkit {

/// Everything that a tool says on standard error. Xcode looks for the prefixes.
class Diagnostics {
public:
  /// Under `quiet`, warnings are counted but not shown.
  explicit Diagnostics(bool quiet = false);
  ~Diagnostics();

  void note(const Twine &message);
  void warning(const Warning &warning);
  void error(const Twine &message);
  unsigned warningCount() const { return warnings; }

  /// On a terminal, and once a second has passed, keeps one status line up to date. Thread-safe.
  void progress(StringRef stage, size_t done, size_t total);
  void clearProgress();

private:
  using Clock = std::chrono::steady_clock;

  bool quiet;
  bool wantsProgress;
  unsigned warnings = 0;
  std::mutex progressMutex;
  Clock::time_point nextProgress = Clock::now() + std::chrono::seconds(1);
  bool progressShown = false;
};

/// Throws if what was printed on standard output could not be written.
void flushStandardOutput();

} // namespace dsymkit
