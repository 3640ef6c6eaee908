#pragma once

#include <cstddef>
#include <functional>

namespace dsymkit::verify {

/// Sets the size of the thread pool, before its first use. Zero means one thread per core.
void setThreadCount(unsigned threads);

/// Runs `task(0)` to `task(count - 1)` on the pool, and rethrows the lowest task's exception.
void parallelFor(size_t count, const std::function<void(size_t)> &task);

} // namespace dsymkit::verify
