#include "support/Workers.h"

#include "support/Platform.h"

#include "llvm/Support/Threading.h"
#include "llvm/Support/TimeProfiler.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <future>
#include <mutex>
#include <thread>

namespace dsymkit {

/// Helper threads that outlive the loops. A link has dozens of loops, some shorter than it takes
/// to wake a thread, so a waiting thread spins for a moment, and no loop waits for a latecomer.
class Workers::Pool {
public:
  ~Pool() {
    announce([&] { isClosing = true; });
    for (std::thread &helper : helpers)
      helper.join();
  }

  /// Runs `drain(0)` here, and `drain(n)` for n below `wanted` on the helpers that come in time.
  void share(unsigned wanted, llvm::function_ref<void(unsigned)> drain) {
    while (helpers.size() + 1 < wanted && mayGrow)
      mayGrow = startHelper();
    announce([&] {
      job = drain;
      openSeats = wanted - 1;
    });
    drain(0);
    announce([&] { openSeats = 0; });
    waitUntil([&] { return busy == 0; });
  }

private:
  /// If the system has no thread to give, fewer do the work. The result is the same.
  bool startHelper() try {
    startElsewhere(helpers.emplace_back([this] { help(); }));
    return true;
  } catch (const std::system_error &) {
    return false;
  }

  void help() {
    while (true) {
      std::unique_lock lock = waitUntil([&] { return isClosing || openSeats > 0; });
      if (isClosing)
        return;
      unsigned seat = openSeats--;
      ++busy;
      lock.unlock();
      job(seat);
      // The tasks have run out, so the other seats are of no use.
      announce([&] {
        openSeats = 0;
        --busy;
      });
    }
  }

  template <typename Change> void announce(Change change) {
    std::scoped_lock lock(mutex);
    change();
    changed.notify_all();
  }

  template <typename Condition> std::unique_lock<std::mutex> waitUntil(Condition condition) {
    using Clock = std::chrono::steady_clock;
    for (auto end = Clock::now() + std::chrono::microseconds(300);
         !condition() && Clock::now() < end;)
      std::this_thread::yield();
    std::unique_lock lock(mutex);
    changed.wait(lock, condition);
    return lock;
  }

  std::vector<std::thread> helpers;
  bool mayGrow = true;
  std::mutex mutex;
  std::condition_variable changed;
  llvm::function_ref<void(unsigned)> job;
  // These change under the mutex. They are atomic for the sake of the spinning.
  std::atomic<unsigned> openSeats = 0;
  std::atomic<unsigned> busy = 0;
  std::atomic<bool> isClosing = false;
};

Workers::Workers(unsigned count)
    : threads(llvm::hardware_concurrency(count).compute_thread_count()),
      pool(std::make_unique<Pool>()) {}

Workers::~Workers() = default;

void Workers::runWithOptional(llvm::function_ref<void()> work, void (*optional)() noexcept) const {
  if (threads == 1)
    return work();
  std::packaged_task<void()> task(work);
  pool->share(2, [&](unsigned worker) { worker == 0 ? task() : optional(); });
  task.get_future().get();
}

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

  if (size_t wanted = std::min<size_t>(threads, tasks); wanted > 1)
    pool->share(wanted, drain);
  else
    drain(0);
  if (firstError)
    std::rethrow_exception(firstError);
}

} // namespace dsymkit
