#include "plumbing/Parallel.h"

#include "support/Workers.h"

#include "llvm/Support/SaveAndRestore.h"

#include <optional>

namespace dsymkit::verify {
namespace {

std::optional<Workers> workers;
thread_local bool isInTask = false;

} // namespace

void setThreadCount(unsigned threads) { workers.emplace(threads); }

void parallelFor(size_t count, const std::function<void(size_t)> &task) {
  if (!workers || count <= 1 || isInTask) {
    for (size_t i = 0; i < count; ++i)
      task(i);
    return;
  }
  workers->forEach(count, [&](size_t i) {
    llvm::SaveAndRestore inTask(isInTask, true);
    task(i);
  });
}

} // namespace dsymkit::verify
