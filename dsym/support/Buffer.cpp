#include "support/Buffer.h"

#include <new>

namespace dsymkit {

Buffer Buffer::handOver() {
  // A copy leaves the capacity for the next task. For a large one it would only double the memory.
  constexpr size_t manyBytes = 1 << 20;
  if (size() < manyBytes)
    return *this;
  setCapacity(size());
  return std::move(*this);
}

void Buffer::grow(size_t extra) {
  setCapacity(std::max<size_t>(size() + extra, 2 * (limit - start)));
}

void Buffer::setCapacity(size_t capacity) {
  size_t used = size();
  auto *moved = static_cast<uint8_t *>(std::realloc(start, capacity));
  if (!moved)
    throw std::bad_alloc();
  start = moved;
  next = moved + used;
  limit = moved + capacity;
}

} // namespace dsymkit
