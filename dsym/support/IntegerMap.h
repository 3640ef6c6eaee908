#pragma once

#include "support/ProbedCells.h"

#include <cstdint>

namespace dsymkit {

/// Maps any 64-bit key to a 32-bit number other than `absent`. Keys come from input files, which
/// rules out llvm::DenseMap: it reserves two key values for itself.
class IntegerMap {
public:
  static constexpr uint32_t absent = ~0U;

  /// Forgets everything, in time that depends on `expected` alone.
  void reset(size_t expected = 0) { cells.reset(expected); }

  void prefetch(uint64_t key) const { cells.prefetch(key); }
  uint32_t find(uint64_t key) const { return cells.valueAt(cells.probe(key)); }

  /// The number for `key`, which `make()` supplies the first time.
  template <typename Make> uint32_t findOrAdd(uint64_t key, Make make) {
    uint32_t value = find(key);
    return value != absent ? value : add(key, make);
  }

  void set(uint64_t key, uint32_t value) { cells.set(cells.probe(key), {key, value}); }

private:
  struct [[gnu::packed, gnu::aligned(4)]] Cell {
    static constexpr uint32_t absent = IntegerMap::absent;
    static constexpr size_t fullQuarters = 2;
    static size_t homeOf(uint64_t key, uint64_t mask) {
      return key * 0x9e3779b97f4a7c15 >> std::countl_zero(mask);
    }

    uint64_t key = 0;
    uint32_t value = absent;
  };

  template <typename Make> [[gnu::noinline]] uint32_t add(uint64_t key, Make make) {
    uint32_t value = make();
    set(key, value);
    return value;
  }

  ProbedCells<Cell> cells;
};

} // namespace dsymkit
