#pragma once

#include "support/Warning.h"

#include <memory>

namespace dsymkit {

/// Everything that a tool says on standard error. Xcode looks for the prefixes.
class Diagnostics {
public:
  /// Under `quiet`, warnings are counted but not shown.
  explicit Diagnostics(bool quiet = false);
  virtual ~Diagnostics();

  void note(const Twine &message);
  virtual void warning(const Warning &warning);
  void error(const Twine &message);
  unsigned warningCount() const { return warnings; }

  /// Says what the run is doing. On a terminal, and once a second has passed, a status line shows
  /// that and the time so far, until clearProgress(). Thread-safe.
  void progress(StringRef stage, size_t done = 0, size_t total = 0);
  /// Call it before anything else writes to the terminal.
  void clearProgress();

protected:
  void printWarning(const Twine &text);

  unsigned warnings = 0;

private:
  class StatusLine;
  enum class Label : uint8_t { Note, Warning, Error };

  void print(Label label, const Twine &text);

  bool quiet;
  /// Null unless progress is shown.
  std::unique_ptr<StatusLine> status;
};

/// Throws if what was printed on standard output could not be written.
void flushStandardOutput();

} // namespace dsymkit
