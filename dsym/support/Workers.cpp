#include "support/Workers.h"

#include "support/Platform.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/TimeProfiler.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

namespace dsymkit {

namespace {

/// A loop that other threads may join. All that changes in it does so under the pool's mutex.
struct SharedLoop {
  /// Runs tasks until none is left. Each thread has a seat of its own, and the owner has seat 0.
  llvm::function_ref<void(unsigned seat)> drain;
  /// The loop whose task started this one.
  const SharedLoop *outer;
  unsigned openSeats;
  unsigned guests = 0;

  /// Every loop is inside null.
  bool isInside(const SharedLoop *other) const {
    return outer == other || (outer && outer->isInside(other));
  }
};

thread_local const SharedLoop *currentLoop = nullptr;

void drainFromSeat(const SharedLoop &loop, unsigned seat) {
  const SharedLoop *before = std::exchange(currentLoop, &loop);
  loop.drain(seat);
  currentLoop = before;
}

} // namespace

/// Helper threads that outlive the loops. A link has dozens of loops, some shorter than it takes
/// to wake a thread, so a waiting thread spins for a moment, and no loop waits for a latecomer.
///
/// An idle thread joins the outermost loop that has tasks left. So the loop inside a task stays on
/// that task's thread, and in its cache, until the others have nothing else to do.
class Workers::Pool {
public:
  ~Pool() {
    std::unique_lock lock(mutex);
    isClosing = true;
    announce();
    lock.unlock();
    for (std::thread &helper : helpers)
      helper.join();
  }

  /// Runs `drain(0)` here, and `drain(n)` for n below `wanted` on the threads that come in time.
  void share(unsigned wanted, llvm::function_ref<void(unsigned)> drain) {
    SharedLoop loop{drain, currentLoop, wanted - 1};
    std::unique_lock lock(mutex);
    while (helpers.size() + 1 < wanted && mayGrow)
      mayGrow = startHelper();
    openLoops.push_back(&loop);
    announce();
    lock.unlock();
    drainFromSeat(loop, 0);
    lock.lock();
    std::erase(openLoops, &loop);
    // Any other loop might keep this thread long after its own has ended.
    helpInside(&loop, lock, [&] { return loop.guests == 0; });
  }

private:
  /// If the system has no thread to give, fewer do the work. The result is the same.
  bool startHelper() try {
    startElsewhere(helpers.emplace_back([this] {
      std::unique_lock lock(mutex);
      helpInside(nullptr, lock, [&] { return isClosing; });
    }));
    return true;
  } catch (const std::system_error &) {
    return false;
  }

  void helpInside(const SharedLoop *outer, std::unique_lock<std::mutex> &lock,
                  llvm::function_ref<bool()> isDone) {
    while (!isDone()) {
      auto found = llvm::find_if(openLoops, [&](const SharedLoop *loop) {
        return loop->openSeats > 0 && loop->isInside(outer);
      });
      if (found == openLoops.end()) {
        waitForNews(lock);
        continue;
      }
      SharedLoop &loop = **found;
      unsigned seat = loop.openSeats--;
      ++loop.guests;
      lock.unlock();
      drainFromSeat(loop, seat);
      lock.lock();
      // The tasks have run out, so the other seats are of no use.
      loop.openSeats = 0;
      --loop.guests;
      announce();
    }
  }

  void announce() {
    ++news;
    changed.notify_all();
  }

  void waitForNews(std::unique_lock<std::mutex> &lock) {
    using Clock = std::chrono::steady_clock;
    auto hasNews = [&, known = news.load()] { return news != known; };
    lock.unlock();
    for (auto end = Clock::now() + std::chrono::microseconds(300);
         !hasNews() && Clock::now() < end;)
      std::this_thread::yield();
    lock.lock();
    changed.wait(lock, hasNews);
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<std::thread> helpers;
  /// Outer loops come before those inside them.
  std::vector<SharedLoop *> openLoops;
  bool mayGrow = true;
  bool isClosing = false;
  /// Counts the changes. It is atomic for the sake of the spinning.
  std::atomic<uint64_t> news = 0;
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
  if (tasks <= 1)
    return tasks == 1 ? work(0, 0) : void();
  llvm::TimeTraceScope trace("Parallel loop");
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr firstError;
  size_t firstFailed = tasks;

  auto drain = [&](unsigned worker) {
    for (size_t task = next++; task < tasks; task = next++) {
      try {
        // A trace of one thread has every task, and so shows which must follow each other.
        std::optional<llvm::TimeTraceScope> taskTrace;
        if (threads == 1)
          taskTrace.emplace("Task");
        preferHugePages();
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
