#include "support/Diagnostics.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/WithColor.h"

#include <chrono>
#include <condition_variable>
#include <map>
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

Diagnostics::Diagnostics(bool quiet, WarningStyle style, std::vector<IgnoreRule> ignored)
    : quiet(quiet), style(style), ignored(std::move(ignored)) {
  if (!quiet && llvm::errs().is_displayed())
    status = std::make_unique<StatusLine>();
}

Diagnostics::~Diagnostics() {
  flush();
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

void Diagnostics::print(const Warning &warning, size_t count) {
  std::string text = warning.text();
  if (!warning.importer.empty())
    text += " (imported by " + warning.importer + ")";
  if (count > 1)
    text += " (the first of " + std::to_string(count) + " warnings like it; --verbose prints all)";
  if (style != WarningStyle::Plain)
    text += " [" + nameOf(warning.id).str() + "]";
  print(Label::Warning, text);
}

void Diagnostics::warning(const Warning &warning) {
  if (llvm::any_of(ignored, [&](const IgnoreRule &rule) { return rule.appliesTo(warning); }))
    return;
  reported.push_back(warning.id);
  // dsymutil explains a warning in the lines after it, which go out at once.
  if (style != WarningStyle::Joined || warning.id == WarningId::Dsymutil)
    print(warning);
  else
    waiting.push_back(warning);
}

/// Warnings with one id and one cause are a group, if they are many. The rest are grouped by id
/// alone, since a cause may hold a symbol's name or a file's time.
void Diagnostics::flush() {
  // Fewer warnings than this are quick to read, and each says more than a count would.
  constexpr size_t fewestToJoin = 10;
  Warnings all = std::exchange(waiting, {});
  using Group = std::pair<WarningId, StringRef>;
  std::map<Group, size_t> sameCause, sizes;
  for (const Warning &each : all)
    ++sameCause[{each.id, each.cause}];
  auto groupOf = [&](const Warning &each) {
    Group exact(each.id, each.cause);
    return sameCause[exact] >= fewestToJoin ? exact : Group(each.id, "");
  };
  for (const Warning &each : all)
    ++sizes[groupOf(each)];
  for (const Warning &each : all) {
    size_t &size = sizes[groupOf(each)];
    if (size >= fewestToJoin)
      print(each, std::exchange(size, 0));
    else if (size > 0)
      print(each);
  }
}

void Diagnostics::progress(StringRef stage, size_t done, size_t total) {
  if (status)
    status->set(stage, done, total);
}

void flushStandardOutput() {
  llvm::outs().flush();
  std::error_code code = llvm::outs().error();
  llvm::outs().clear_error();
  check(code, "cannot write to standard output");
}

} // namespace dsymkit
