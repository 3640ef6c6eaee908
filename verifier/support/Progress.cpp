#include "support/Progress.h"

#include "support/Text.h"

#include "llvm/Support/raw_ostream.h"

#include <atomic>
#include <utility>

namespace dsymkit::verify {

constexpr const char *eraseLine = "\r\033[K";
static std::atomic<const char *> currentStage = "searching";

Progress::Progress() {
  if (llvm::errs().is_displayed())
    ticker = std::thread([this] { showUntilDone(); });
}

Progress::~Progress() {
  if (!ticker.joinable())
    return;
  {
    auto paused = pause();
    isDone = true;
  }
  finished.notify_one();
  ticker.join();
}

void Progress::startFile(size_t position, size_t count) {
  std::scoped_lock lock(mutex);
  file = concat("file ", position, " of ", count, ": ");
}

void Progress::startStage(const char *stage) { currentStage = stage; }

std::unique_lock<std::mutex> Progress::pause() {
  std::unique_lock lock(mutex);
  if (std::exchange(isShown, false))
    llvm::errs() << eraseLine;
  return lock;
}

void Progress::showUntilDone() {
  using namespace std::chrono_literals;
  auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex);
  for (auto delay = 1000ms; !finished.wait_for(lock, delay, [&] { return isDone; });
       delay = 250ms) {
    isShown = true;
    llvm::errs() << eraseLine << file << currentStage.load() << ", "
                 << (std::chrono::steady_clock::now() - start) / 1s << " s";
  }
}

} // namespace dsymkit::verify
