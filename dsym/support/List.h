#pragma once

#include "support/Buffer.h"

namespace dsymkit {

/// A Buffer of plain records. Hot loops use it in place of std::vector, because it grows by
/// realloc, need not zero its memory, and can hand its contents over without spare capacity.
template <typename Item> class List {
  static_assert(std::is_trivially_copyable_v<Item>);

public:
  const Item *begin() const { return reinterpret_cast<const Item *>(buffer.bytes().data()); }
  Item *begin() { return reinterpret_cast<Item *>(buffer.at(0)); }
  const Item *end() const { return reinterpret_cast<const Item *>(buffer.end()); }
  Item *end() { return reinterpret_cast<Item *>(buffer.at(buffer.size())); }
  size_t size() const { return end() - begin(); }
  bool empty() const { return buffer.empty(); }
  const Item &operator[](size_t index) const { return begin()[index]; }
  Item &operator[](size_t index) { return begin()[index]; }
  const Item &back() const { return end()[-1]; }
  Item &back() { return end()[-1]; }

  void clear() { buffer.clear(); }
  void truncate(size_t count) { buffer.truncate(count * sizeof(Item)); }
  [[gnu::always_inline]] Item &add(const Item &item = {}) {
    return *new (buffer.extend(sizeof item)) Item(item);
  }
  /// Without a branch, which on input data would often be mispredicted.
  [[gnu::always_inline]] void addIf(bool isWanted, const Item &item) {
    add(item);
    buffer.truncate(buffer.size() - (isWanted ? 0 : sizeof item));
  }
  Item takeLast() {
    Item last = back();
    buffer.truncate(buffer.size() - sizeof last);
    return last;
  }

  /// Forgets everything. The new items hold anything until they are written.
  void resetTo(size_t count) {
    clear();
    buffer.extend(count * sizeof(Item));
  }
  void assign(size_t count, const Item &item) {
    resetTo(count);
    std::fill_n(begin(), count, item);
  }

  void shrinkToFit() { *this = handOver(); }
  List handOver() {
    List result;
    result.buffer = buffer.handOver();
    return result;
  }

private:
  Buffer buffer;
};

} // namespace dsymkit
