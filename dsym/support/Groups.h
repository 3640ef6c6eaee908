#pragma once

#include "support/List.h"

#include <numeric>
#include <vector>

namespace dsymkit {

/// Items sorted into numbered groups, such as the edges that lead to each node of a graph.
template <typename Item> class Groups {
public:
  Groups() = default;
  /// `produce(add)` calls `add(group, item)` for each item, and does the same when it is called
  /// again. A group keeps its items in that order.
  template <typename Produce> Groups(size_t count, Produce produce) : starts(count + 2) {
    produce([&](size_t group, const Item &) { ++starts[group + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    items.resetTo(starts.back());
    produce([&](size_t group, const Item &item) { items[starts[group + 1]++] = item; });
  }

  std::span<const Item> operator[](size_t group) const {
    return {items.begin() + starts[group], items.begin() + starts[group + 1]};
  }

private:
  std::vector<uint32_t> starts;
  List<Item> items;
};

} // namespace dsymkit
