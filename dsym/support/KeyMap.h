#pragma once

#include "support/Bytes.h"

#include "llvm/Support/xxhash.h"

#include <vector>

namespace dsymkit {

/// A 128-bit hash that stands for the content it was made from.
struct Key {
  uint64_t low = 0;
  uint64_t high = 0;

  static Key of(Bytes content) {
    auto hash = llvm::xxh3_128bits({content.data(), content.size()});
    return {hash.low64, hash.high64};
  }
  bool operator==(const Key &) const = default;
};

/// Maps keys to 32-bit numbers other than `absent`. It compares the low 96 bits of a key.
class KeyMap {
public:
  static constexpr uint32_t absent = ~0U;
  /// How many keys ahead a loop should call prefetch().
  static constexpr size_t prefetchDistance = 8;

  explicit KeyMap(size_t expected = 0) : cells(std::bit_ceil(expected * 4 / 3 + minimumCells)) {}

  uint32_t size() const { return used; }
  void prefetch(const Key &key) const { __builtin_prefetch(&cells[key.low & (cells.size() - 1)]); }
  uint32_t find(const Key &key) const { return cells[probe(key)].value; }

  /// The number for `key`, which is `value` if it had none.
  uint32_t findOrAdd(const Key &key, uint32_t value) {
    Cell &cell = cells[probe(key)];
    if (cell.value != absent)
      return cell.value;
    cell = {key.low, uint32_t(key.high), value};
    if (size_t(++used) * 4 > cells.size() * 3)
      grow();
    return value;
  }

private:
  static constexpr size_t minimumCells = 16;
  struct Cell {
    uint64_t low = 0;
    uint32_t high = 0;
    uint32_t value = absent;
  };

  size_t probe(const Key &key) const {
    size_t mask = cells.size() - 1;
    size_t index = key.low & mask;
    while (cells[index].value != absent &&
           (cells[index].low != key.low || cells[index].high != uint32_t(key.high)))
      index = (index + 1) & mask;
    return index;
  }

  [[gnu::noinline]] void grow() {
    std::vector<Cell> old(cells.size() * 2);
    old.swap(cells);
    for (const Cell &cell : old)
      if (cell.value != absent)
        cells[probe({cell.low, cell.high})] = cell;
  }

  std::vector<Cell> cells;
  uint32_t used = 0;
};

} // namespace dsymkit
