#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

namespace dsymkit {

/// Speeds up the search of a sorted list. It divides the keys' span into about as many equal bins
/// as there are items, and remembers where each bin starts, so that a search has only a few to try.
class Bins {
public:
  Bins() = default;
  template <typename Items, typename GetKey> Bins(const Items &items, GetKey key) {
    if (items.empty())
      return;
    lowest = key(items[0]);
    shift = std::bit_width((key(items.back()) - lowest) / (items.size() + 1));
    starts.resize(binOf(key(items.back())) + 2);
    for (const auto &item : items)
      ++starts[binOf(key(item)) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  /// How many of the items, which must be those that it was made from, have a key up to `value`.
  template <typename Items, typename GetKey>
  size_t countThrough(const Items &items, GetKey key, uint64_t value) const {
    if (starts.empty() || value < lowest)
      return 0;
    size_t bin = std::min<uint64_t>(binOf(value), starts.size() - 2);
    return std::partition_point(items.begin() + starts[bin], items.begin() + starts[bin + 1],
                                [&](const auto &item) { return key(item) <= value; }) -
           items.begin();
  }

private:
  uint64_t binOf(uint64_t value) const { return (value - lowest) >> shift; }

  std::vector<uint32_t> starts;
  uint64_t lowest = 0;
  unsigned shift = 0;
};

} // namespace dsymkit
