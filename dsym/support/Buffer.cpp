#include "support/Buffer.h"

#include <new>

namespace dsymkit {

void Buffer::grow(size_t extra) {
  size_t used = size();
  size_t capacity = std::max<size_t>(used + extra, 2 * (limit - start));
  auto *moved = static_cast<uint8_t *>(std::realloc(start, capacity));
  if (!moved)
    throw std::bad_alloc();
  start = moved;
  next = moved + used;
  limit = moved + capacity;
}

} // namespace dsymkit
