// Growable output bytes. Unlike a vector it never zeroes memory and grows by realloc.
#pragma once

#include "support/Bytes.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/LEB128.h"

namespace dsymkit {

class Buffer {
public:
  size_t size() const { return storage.size(); }
  bool empty() const { return storage.empty(); }
  Bytes bytes() const { return {storage.data(), storage.size()}; }
  uint8_t *at(size_t position) { return storage.data() + position; }
  void clear() { storage.clear(); }
  void truncate(size_t size) { storage.truncate(size); }
  void reserve(size_t size) { storage.reserve(size); }

  /// Appends `size` bytes for the caller to fill.
  uint8_t *extend(size_t size) {
    storage.resize_for_overwrite(storage.size() + size);
    return storage.end() - size;
  }

  template <typename T> void write(const T &value) { store(extend(sizeof value), value); }
  void u8(uint8_t value) { write(value); }
  void u16(uint16_t value) { write(value); }
  void u32(uint32_t value) { write(value); }
  void u64(uint64_t value) { write(value); }
  void zeros(size_t size) { storage.append(size, 0); }

  /// An unsigned integer of 0 to 8 bytes.
  void sized(uint64_t value, unsigned size) {
    u64(value);
    storage.pop_back_n(8 - size);
  }

  [[gnu::always_inline]] void uleb(uint64_t value) {
    if (value >= 1 << 21) [[unlikely]]
      return longUleb(value);
    // Indexes and offsets take one to three bytes at random, so no branch asks how many.
    uint32_t hasSecond = value >= 1 << 7;
    uint32_t hasThird = value >= 1 << 14;
    u32((value & 0x7f) | hasSecond << 7 | (value & 0x3f80) << 1 | hasThird << 15 |
        (value >> 14) << 16);
    storage.pop_back_n(3 - hasSecond - hasThird);
  }

  void sleb(int64_t value) {
    storage.pop_back_n(maxLebSize - llvm::encodeSLEB128(value, extend(maxLebSize)));
  }

  void append(Bytes bytes) { storage.append(bytes.data(), bytes.data() + bytes.size()); }

  void string(llvm::StringRef text) {
    append(asBytes(text));
    u8(0);
  }

  /// Appends a 32-bit length field, to be filled in by endLength().
  size_t beginLength() {
    u32(0);
    return size();
  }
  void endLength(size_t start) { store<uint32_t>(at(start - 4), size() - start); }

private:
  static constexpr unsigned maxLebSize = 10;

  [[gnu::noinline]] void longUleb(uint64_t value) {
    storage.pop_back_n(maxLebSize - llvm::encodeULEB128(value, extend(maxLebSize)));
  }

  llvm::SmallVector<uint8_t, 0> storage;
};

} // namespace dsymkit
