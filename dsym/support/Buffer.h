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

  void uleb(uint64_t value, unsigned padTo = 0) {
    if (value < 0x80 && padTo == 0)
      return u8(value);
    storage.pop_back_n(maxLebSize - llvm::encodeULEB128(value, extend(maxLebSize), padTo));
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

  llvm::SmallVector<uint8_t, 0> storage;
};

} // namespace dsymkit
