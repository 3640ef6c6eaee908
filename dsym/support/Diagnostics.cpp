#include "support/Diagnostics.h"

#include "support/Error.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/WithColor.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace dsymkit {

/// A thread of its own draws the line, so that the time goes on in a stage that counts nothing.
class Diagnostics::StatusLine {
public:
  ~StatusLine() {
    {
      std::scoped_lock lock(mutex);
      isEnding = true;
      erase();
    }
    ending.notify_one();
    if (thread.joinable())
      thread.join();
  }

  /// An empty stage hides the line.
  void set(StringRef newStage, size_t newDone, size_t newTotal) try {
    std::scoped_lock lock(mutex);
    stage = newStage;
    done = newDone;
    total = newTotal;
    if (stage.empty())
      erase();
    else if (!std::exchange(hasStarted, true))
      thread = std::thread([this] { run(); });
  } catch (const std::system_error &) {
    return; // The system has no thread to spare, and the run matters more than its progress.
  }

  /// The line stays away while the lock is held.
  std::unique_lock<std::mutex> suspend() {
    std::unique_lock lock(mutex);
    erase();
    return lock;
  }

private:
  using Clock = std::chrono::steady_clock;

  void run() {
    using namespace std::chrono_literals;
    std::unique_lock lock(mutex);
    while (!ending.wait_for(lock, 100ms, [&] { return isEnding; })) {
      int64_t seconds = (Clock::now() - start) / 1s;
      if (seconds == 0 || stage.empty())
        continue;
      llvm::SmallString<128> line;
      llvm::raw_svector_ostream out(line);
      out << eraseLine << stage;
      if (total != 0)
        out << ": " << done << " of " << total;
      out << " (" << seconds << " s)";
      llvm::errs() << line;
      isShown = true;
    }
  }

  void erase() {
    if (std::exchange(isShown, false))
      llvm::errs() << eraseLine;
  }

  static constexpr StringRef eraseLine = "\r\033[K";

  Clock::time_point start = Clock::now();
  std::mutex mutex;
  std::condition_variable ending;
  std::thread thread;
  std::string stage;
  size_t done = 0, total = 0;
  bool hasStarted = false, isShown = false, isEnding = false;
};

Diagnostics::Diagnostics(bool quiet) : quiet(quiet) {
  if (!quiet && llvm::errs().is_displayed())
    status = std::make_unique<StatusLine>();
}

Diagnostics::~Diagnostics() {
  status.reset();
  // A message that could not be shown must not change the exit status, as LLVM would have it do.
  llvm::errs().clear_error();
}

void Diagnostics::print(Label label, const Twine &text) {
  if (quiet && label != Label::Error)
    return;
  auto suspension = status ? status->suspend() : std::unique_lock<std::mutex>();
  using llvm::WithColor;
  (label == Label::Note      ? WithColor::note()
   : label == Label::Warning ? WithColor::warning()
                             : WithColor::error())
      << text.str() + "\n";
}

void Diagnostics::note(const Twine &message) { print(Label::Note, message); }

void Diagnostics::warning(const Warning &warning) {
  ++warnings;
  printWarning(warning.text());
}

void Diagnostics::printWarning(const Twine &text) { print(Label::Warning, text); }

void Diagnostics::error(const Twine &message) { print(Label::Error, message); }

void Diagnostics::progress(StringRef stage, size_t done, size_t total) {
  if (status)
    status->set(stage, done, total);
}

void Diagnostics::clearProgress() { progress(""); }

void flushStandardOutput() {
  llvm::outs().flush();
  std::error_code code = llvm::outs().error();
  llvm::outs().clear_error();
  check(code, "cannot write to standard output");
}

} // namespace dsymkit
