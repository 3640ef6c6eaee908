// A parallel sort in two steps: scatter items into shards, then sort each shard on its own.
#pragma once

#include "support/List.h"
#include "support/Sort.h"
#include "support/Workers.h"

#include <span>

namespace dsymkit {

template <typename Item> class Partition {
public:
  /// A shard count that keeps each shard in cache. It depends on the input alone.
  static size_t shardsFor(size_t items) { return std::clamp<size_t>(items / 2048, 1, 512); }

  /// `produce(source, emit)` calls `emit(shard, item)` for each of a source's items, and does the
  /// same when it is called again. Items must be totally ordered by `<`, and have a sortKey() for
  /// sortByKey().
  template <typename Produce>
  Partition(const Workers &workers, size_t sources, size_t shards, Produce produce)
      : starts(shards) {
    size_t batches = std::min<size_t>(sources, workers.count() * 8);
    std::vector<std::vector<uint32_t>> next(batches);
    auto produceBatch = [&](size_t batch, auto emit) {
      for (size_t i = sources * batch / batches; i < sources * (batch + 1) / batches; ++i)
        produce(i, emit);
    };

    workers.forEach(batches, [&](size_t batch) {
      next[batch].resize(shards);
      produceBatch(batch, [&](size_t shard, const Item &) { ++next[batch][shard]; });
    });
    uint32_t total = 0;
    for (size_t shard = 0; shard < shards; ++shard) {
      starts[shard] = total;
      for (std::vector<uint32_t> &counts : next)
        total += std::exchange(counts[shard], total);
    }
    starts.push_back(total);

    items.resetTo(total);
    workers.forEach(batches, [&](size_t batch) {
      produceBatch(batch,
                   [&](size_t shard, const Item &item) { items[next[batch][shard]++] = item; });
    });
    workers.forEach(shards, [&](size_t shard) {
      sortByKey(std::span(items.begin() + starts[shard], items.begin() + starts[shard + 1]),
                [](const Item &item) { return item.sortKey(); });
    });
  }

  size_t shardCount() const { return starts.size() - 1; }
  size_t itemCount() const { return items.size(); }
  /// The position of a shard's first item among all items.
  size_t start(size_t shard) const { return starts[shard]; }
  std::span<const Item> operator[](size_t shard) const {
    return {items.begin() + starts[shard], items.begin() + starts[shard + 1]};
  }

private:
  std::vector<uint32_t> starts;
  List<Item> items;
};

/// Calls `visit(run)` for each longest run of neighbours that have the same `key(item)`.
template <typename Item, typename GetKey, typename Visit>
void forEachEqualRange(std::span<const Item> items, GetKey key, Visit visit) {
  for (size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && key(items[end]) == key(items[begin]))
      ++end;
    visit(items.subspan(begin, end - begin));
  }
}

} // namespace dsymkit
