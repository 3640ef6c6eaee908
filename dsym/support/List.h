#pragma once

#include "support/Buffer.h"

namespace dsymkit {

/// A Buffer of plain records, for the lists that a worker fills and then hands over.
template <typename Item> class List {
  static_assert(std::is_trivially_copyable_v<Item>);

public:
  const Item *begin() const { return reinterpret_cast<const Item *>(buffer.bytes().data()); }
  Item *begin() { return reinterpret_cast<Item *>(buffer.at(0)); }
  const Item *end() const { return begin() + size(); }
  Item *end() { return begin() + size(); }
  size_t size() const { return buffer.size() / sizeof(Item); }
  const Item &operator[](size_t index) const { return begin()[index]; }

  void clear() { buffer.clear(); }
  [[gnu::always_inline]] Item &add(const Item &item = {}) {
    return *new (buffer.extend(sizeof item)) Item(item);
  }

  List handOver() {
    List result;
    result.buffer = buffer.handOver();
    return result;
  }

private:
  Buffer buffer;
};

} // namespace dsymkit
