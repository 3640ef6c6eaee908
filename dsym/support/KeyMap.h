#pragma once

#include "support/Bytes.h"
#include "support/ProbedCells.h"

#include "llvm/Support/xxhash.h"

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

  explicit KeyMap(size_t expected = 0) : cells(expected) {}

  uint32_t size() const { return cells.size(); }
  void prefetch(const Key &key) const { cells.prefetch(shorten(key)); }
  uint32_t find(const Key &key) const { return cells.valueAt(cells.probe(shorten(key))); }

  /// The number for `key`, which is `value` if it had none.
  uint32_t findOrAdd(const Key &key, uint32_t value) {
    size_t position = cells.probe(shorten(key));
    if (cells.valueAt(position) != absent)
      return cells.valueAt(position);
    cells.set(position, {shorten(key), value});
    return value;
  }

private:
  struct [[gnu::packed, gnu::aligned(4)]] ShortKey {
    uint64_t low = 0;
    uint32_t high = 0;

    bool operator==(const ShortKey &) const = default;
  };
  static ShortKey shorten(const Key &key) { return {key.low, uint32_t(key.high)}; }

  struct Cell {
    static constexpr uint32_t absent = KeyMap::absent;
    static constexpr size_t fullQuarters = 3;
    static size_t homeOf(ShortKey key, size_t mask) { return key.low & mask; }

    ShortKey key;
    uint32_t value = absent;
  };

  ProbedCells<Cell> cells;
};

} // namespace dsymkit
