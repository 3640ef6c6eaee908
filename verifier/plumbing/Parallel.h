// Parallel loops, on the workers in dsym/support that every dsymkit tool uses.
#pragma once

#include <cstddef>
#include <functional>

namespace dsymkit::verify {

/// Sets how many threads a loop may use, which is one at first. Zero means one thread per core.
void setThreadCount(unsigned threads);

/// Runs `task(0)` to `task(count - 1)` in parallel, and rethrows the lowest task's exception.
/// A loop within a task runs on that task's thread.
void parallelFor(size_t count, const std::function<void(size_t)> &task);

} // namespace dsymkit::verify
