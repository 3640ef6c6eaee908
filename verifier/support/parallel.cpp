#include "support/parallel.h"

#include <llvm/Support/Parallel.h>

#include <exception>
#include <vector>

namespace dsymkit::verify {

void setThreadCount(unsigned threads) {
  llvm::parallel::strategy = llvm::hardware_concurrency(threads);
}

void parallelFor(size_t count, const std::function<void(size_t)> &task) {
  if (count == 1)
    return task(0);
  // LLVM is built without exceptions, so none may unwind through its pool.
  std::vector<std::exception_ptr> failures(count);
  llvm::parallelFor(0, count, [&](size_t i) {
    try {
      task(i);
    } catch (...) {
      failures[i] = std::current_exception();
    }
  });
  for (const std::exception_ptr &failure : failures)
    if (failure)
      std::rethrow_exception(failure);
}

} // namespace dsymkit::verify
