#include "support/Workers.h"

#include "llvm/Support/Threading.h"
#include "llvm/Support/TimeProfiler.h"

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace dsymkit {

Workers::Workers(unsigned count)
    : threads(llvm::hardware_concurrency(count).compute_thread_count()) {}

void Workers::run(size_t tasks, llvm::function_ref<void(size_t, unsigned)> work) const {
  // Time outside these events is what more cores cannot shorten.
  llvm::TimeTraceScope trace(tasks > 1 ? "Parallel loop" : "Single task");
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr firstError;
  size_t firstFailed = tasks;

  auto drain = [&](unsigned worker) {
    for (size_t task = next++; task < tasks; task = next++) {
      try {
        work(task, worker);
      } catch (...) {
        std::scoped_lock lock(mutex);
        if (task < firstFailed) {
          firstFailed = task;
          firstError = std::current_exception();
        }
      }
    }
  };

  std::vector<std::thread> helpers;
  for (unsigned worker = 1; worker < std::min<size_t>(threads, tasks); ++worker)
    helpers.emplace_back(drain, worker);
  drain(0);
  for (std::thread &helper : helpers)
    helper.join();
  if (firstError)
    std::rethrow_exception(firstError);
}

} // namespace dsymkit
