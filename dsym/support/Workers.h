// Parallel loops. Tasks share nothing but order-independent updates, so no result depends on
// which thread ran what.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

namespace dsymkit {

class Workers {
public:
  /// A count of 0 means one for each hardware thread.
  explicit Workers(unsigned count = 0);
  ~Workers();

  unsigned count() const { return threads; }

  /// Runs `work(task, worker)` for each task below `tasks`. If some throw, the error of the lowest
  /// is rethrown once all have run. A task may run a loop of its own.
  void run(size_t tasks, llvm::function_ref<void(size_t, unsigned)> work) const;

  template <typename Work> void forEach(size_t tasks, Work work) const {
    run(tasks, [&](size_t task, unsigned) { work(task); });
  }

  /// Runs `work(task, scratch)`. Each worker reuses one Scratch for all of its tasks.
  template <typename Scratch, typename Work> void forEachWith(size_t tasks, Work work) const {
    std::vector<Padded<Scratch>> scratch(std::min<size_t>(threads, tasks));
    run(tasks, [&](size_t task, unsigned worker) { work(task, scratch[worker].value); });
  }

  /// Likewise, but heaviest task first, so that none is left to finish alone.
  template <typename Scratch, typename Weight, typename Work>
  void forEachByWeight(size_t tasks, Weight weight, Work work) const {
    std::vector<size_t> order(tasks);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](size_t a, size_t b) {
      return std::pair(weight(b), a) < std::pair(weight(a), b);
    });
    forEachWith<Scratch>(tasks, [&](size_t rank, Scratch &scratch) { work(order[rank], scratch); });
  }

  /// Runs `work` here. Meanwhile another worker, if one is there in time, runs an `optional` task
  /// that can as well be left undone.
  void runWithOptional(llvm::function_ref<void()> work, void (*optional)() noexcept) const;

private:
  template <typename T> struct alignas(128) Padded {
    T value;
  };

  class Pool;

  unsigned threads;
  std::unique_ptr<Pool> pool;
};

/// Replaces each size by the sum of those before it, and returns the total.
inline uint64_t toStartOffsets(std::vector<uint64_t> &sizes) {
  uint64_t total = 0;
  for (uint64_t &size : sizes)
    total += std::exchange(size, total);
  return total;
}

} // namespace dsymkit
