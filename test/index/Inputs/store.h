#pragma once

namespace units {
struct Gram {
  int amount;
};
} // namespace units

namespace shop {

struct Shelf {
  struct Slot {
    units::Gram weight;
    int row, column;
  } first;

  int load() const;
};

template <typename T> __attribute__((noinline)) T twice(T value) { return value + value; }

extern int stock;

} // namespace shop
