#pragma once

#include <bit>
#include <cstddef>
#include <vector>

namespace dsymkit {

/// An open hash table. A Cell has a `key`, a `value` that is `absent` while it is empty, the
/// `homeOf(key, mask)` where a search begins, and how many `fullQuarters` make the table grow.
template <typename Cell> class ProbedCells {
  using CellKey = decltype(Cell::key);

public:
  explicit ProbedCells(size_t expected = 0) { reset(expected); }

  /// Forgets everything, in time that depends on `expected` alone.
  void reset(size_t expected) {
    constexpr size_t minimumCells = 8;
    cells.assign(std::bit_ceil(expected * 4 / Cell::fullQuarters + minimumCells), {});
    used = 0;
  }

  size_t size() const { return used; }
  void prefetch(CellKey key) const {
    __builtin_prefetch(&cells[Cell::homeOf(key, cells.size() - 1)]);
  }

  /// The position of the cell that has `key`, or else of the empty one where it would go.
  size_t probe(CellKey key) const {
    size_t mask = cells.size() - 1;
    size_t index = Cell::homeOf(key, mask);
    while (cells[index].value != Cell::absent && cells[index].key != key)
      index = (index + 1) & mask;
    return index;
  }
  auto valueAt(size_t position) const { return cells[position].value; }

  /// `position` must come from probe(), and is no longer valid afterwards.
  void set(size_t position, const Cell &cell) {
    used += cells[position].value == Cell::absent;
    cells[position] = cell;
    if (used * 4 > cells.size() * Cell::fullQuarters)
      grow();
  }

private:
  [[gnu::noinline]] void grow() {
    std::vector<Cell> old(cells.size() * 2);
    old.swap(cells);
    for (const Cell &cell : old)
      if (cell.value != Cell::absent)
        cells[probe(cell.key)] = cell;
  }

  std::vector<Cell> cells;
  size_t used = 0;
};

} // namespace dsymkit
