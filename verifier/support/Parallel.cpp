#include "support/Parallel.h"

#include "llvm/Support/Threading.h"

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace dsymkit::verify {

static unsigned threadCount = 1;
static thread_local bool isInTask = false;

void setThreadCount(unsigned threads) {
  threadCount = llvm::hardware_concurrency(threads).compute_thread_count();
}

// LLVM's pool ends the process if it cannot start a thread, and is built without exceptions.
void parallelFor(size_t count, const std::function<void(size_t)> &task) {
  if (count <= 1 || isInTask) {
    for (size_t i = 0; i < count; ++i)
      task(i);
    return;
  }
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  auto work = [&] {
    isInTask = true;
    for (size_t i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
    isInTask = false;
  };
  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + 1 < std::min<size_t>(threadCount, count))
      helpers.emplace_back(work);
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): fewer threads do it all
  }
  work();
  for (std::thread &helper : helpers)
    helper.join();
  for (const std::exception_ptr &failure : failures)
    if (failure)
      std::rethrow_exception(failure);
}

} // namespace dsymkit::verify
