#pragma once

#include "support/Warning.h"

#include "llvm/ADT/STLExtras.h"

#include <memory>

namespace dsymkit {

/// Everything that a tool says on standard error. Xcode looks for the prefixes.
class Diagnostics {
public:
  enum class WarningStyle : uint8_t {
    Plain,
    /// Each ends in the id that --ignore takes.
    WithId,
    /// Likewise, but it waits for flush(), so that many which are alike can become one message.
    Joined,
  };

  /// Under `quiet`, warnings are counted but not shown. One that is `ignored` is neither.
  explicit Diagnostics(bool quiet = false, WarningStyle style = WarningStyle::Plain,
                       std::vector<IgnoreRule> ignored = {});
  ~Diagnostics();

  void note(const Twine &message) { print(Label::Note, message); }
  void warning(const Warning &warning);
  void error(const Twine &message) { print(Label::Error, message); }
  void flush();

  unsigned warningCount() const { return reported.size(); }
  bool hasWarned(WarningId id) const { return llvm::is_contained(reported, id); }

  /// Says what the run is doing. On a terminal, and once a second has passed, a status line shows
  /// that and the time so far, until clearProgress(). Thread-safe.
  void progress(StringRef stage, size_t done = 0, size_t total = 0);
  /// Call it before anything else writes to the terminal.
  void clearProgress() { progress(""); }

private:
  class StatusLine;
  enum class Label : uint8_t { Note, Warning, Error };

  void print(Label label, const Twine &text);
  /// `count` is how many warnings it stands for.
  void print(const Warning &warning, size_t count = 1);

  bool quiet;
  WarningStyle style;
  std::vector<IgnoreRule> ignored;
  std::vector<WarningId> reported;
  Warnings waiting;
  /// Null unless progress is shown.
  std::unique_ptr<StatusLine> status;
};

/// Throws if what was printed on standard output could not be written.
void flushStandardOutput();

} // namespace dsymkit
