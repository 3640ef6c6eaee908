#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace dsymkit {

/// Maps any 64-bit key to a 32-bit number other than `absent`. Keys come from input files, which
/// rules out llvm::DenseMap: it reserves two key values for itself.
class IntegerMap {
public:
  static constexpr uint32_t absent = ~0U;

  /// Forgets everything, in time that depends on `expected` alone.
  void reset(size_t expected = 0) {
    cells.assign(std::bit_ceil(expected * 2 + minimumCells), {});
    used = 0;
  }

  uint32_t find(uint64_t key) const { return cells[probe(key)].value; }

  /// The number for `key`, which `make()` supplies the first time.
  template <typename Make> uint32_t findOrAdd(uint64_t key, Make make) {
    uint32_t value = find(key);
    return value != absent ? value : add(key, make);
  }

  void set(uint64_t key, uint32_t value) {
    Cell &cell = cells[probe(key)];
    used += cell.value == absent;
    cell = {key, value};
    if (used * 2 > cells.size())
      grow();
  }

private:
  static constexpr size_t minimumCells = 8;
  struct [[gnu::packed, gnu::aligned(4)]] Cell {
    uint64_t key = 0;
    uint32_t value = absent;
  };

  template <typename Make> [[gnu::noinline]] uint32_t add(uint64_t key, Make make) {
    uint32_t value = make();
    set(key, value);
    return value;
  }

  size_t probe(uint64_t key) const {
    size_t mask = cells.size() - 1;
    size_t index = key * 0x9e3779b97f4a7c15 >> std::countl_zero(uint64_t(mask));
    while (cells[index].value != absent && cells[index].key != key)
      index = (index + 1) & mask;
    return index;
  }

  [[gnu::noinline]] void grow() {
    std::vector<Cell> old(cells.size() * 2);
    old.swap(cells);
    for (const Cell &cell : old)
      if (cell.value != absent)
        cells[probe(cell.key)] = cell;
  }

  std::vector<Cell> cells = std::vector<Cell>(minimumCells);
  size_t used = 0;
};

} // namespace dsymkit
