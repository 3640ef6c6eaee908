#pragma once

#include <cstddef>
#include <utility>

namespace dsymkit {

/// Takes a result out of a worker's reusable container. A small one is copied, which leaves the
/// capacity for the next task. A large one is moved: a copy would only double the memory.
template <typename Items> Items handOver(Items &items) {
  constexpr size_t manyItems = 64 << 10;
  return items.size() < manyItems ? Items(items) : std::exchange(items, {});
}

} // namespace dsymkit
