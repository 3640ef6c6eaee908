// Growable output bytes. Unlike a vector it never zeroes memory, grows by realloc, and lets a short
// value be written with one store of a fixed width.
#pragma once

#include "support/Bytes.h"

#include "llvm/Support/LEB128.h"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

namespace dsymkit {

class Buffer {
public:
  Buffer() = default;
  Buffer(const Buffer &other) { append(other.bytes()); }
  Buffer(Buffer &&other) noexcept { swap(other); }
  Buffer &operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() { std::free(start); }

  size_t size() const { return next - start; }
  bool empty() const { return next == start; }
  Bytes bytes() const { return {start, next}; }
  const uint8_t *end() const { return next; }
  uint8_t *at(size_t position) { return start + position; }
  void clear() { next = start; }
  void truncate(size_t size) { next = start + size; }
  void reserve(size_t total) { room(total - std::min(total, size())); }

  /// Takes a result out of a worker's reusable buffer, with no spare capacity.
  Buffer handOver();

  /// Appends `size` bytes for the caller to fill.
  [[gnu::always_inline]] uint8_t *extend(size_t size) {
    uint8_t *out = room(size);
    next = out + size;
    return out;
  }

  template <typename T> void write(const T &value) { store(extend(sizeof value), value); }
  void u8(uint8_t value) { write(value); }
  void u16(uint16_t value) { write(value); }
  void u32(uint32_t value) { write(value); }
  void u64(uint64_t value) { write(value); }
  void zeros(size_t size) { std::fill_n(extend(size), size, 0); }

  /// An unsigned integer of 0 to 8 bytes.
  [[gnu::always_inline]] void sized(uint64_t value, unsigned size) {
    uint8_t *out = room(sizeof value);
    next = out + size;
    store(out, value);
  }

  [[gnu::always_inline]] void uleb(uint64_t value) {
    if (value >= 1 << 21) [[unlikely]]
      return longUleb(value);
    // Indexes and offsets take one to three bytes at random, so no branch asks how many.
    uint32_t hasSecond = value >= 1 << 7;
    uint32_t hasThird = value >= 1 << 14;
    sized((value & 0x7f) | hasSecond << 7 | (value & 0x3f80) << 1 | hasThird << 15 |
              (value >> 14) << 16,
          1 + hasSecond + hasThird);
  }

  void sleb(int64_t value) {
    uint8_t *out = room(maxLebSize);
    next = out + llvm::encodeSLEB128(value, out);
  }

  void append(Bytes bytes) { std::copy_n(bytes.data(), bytes.size(), extend(bytes.size())); }

  void string(llvm::StringRef text) {
    *std::copy_n(text.bytes_begin(), text.size(), extend(text.size() + 1)) = 0;
  }

  /// Appends a 32-bit length field, to be filled in by endLength().
  size_t beginLength() {
    u32(0);
    return size();
  }
  void endLength(size_t from) { store<uint32_t>(at(from - 4), size() - from); }

private:
  static constexpr unsigned maxLebSize = 10;

  [[gnu::always_inline]] uint8_t *room(size_t size) {
    if (size > size_t(limit - next)) [[unlikely]]
      grow(size);
    return next;
  }
  void grow(size_t extra);
  void setCapacity(size_t capacity);

  [[gnu::noinline]] void longUleb(uint64_t value) {
    uint8_t *out = room(maxLebSize);
    next = out + llvm::encodeULEB128(value, out);
  }

  void swap(Buffer &other) noexcept {
    std::swap(start, other.start);
    std::swap(next, other.next);
    std::swap(limit, other.limit);
  }

  uint8_t *start = nullptr;
  uint8_t *next = nullptr;
  uint8_t *limit = nullptr;
};

/// A section's bytes, in the parts that different threads wrote.
using Chunks = std::vector<Buffer>;

inline uint64_t totalSize(const Chunks &chunks) {
  uint64_t size = 0;
  for (const Buffer &chunk : chunks)
    size += chunk.size();
  return size;
}

} // namespace dsymkit
