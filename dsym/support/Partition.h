// A parallel sort in two steps: scatter items into parts, then sort each part on its own.
#pragma once

#include "support/List.h"
#include "support/Sort.h"
#include "support/Workers.h"

#include <span>

namespace dsymkit {

template <typename Item> class Partition {
public:
  /// A part count that keeps each part in cache. It depends on the input alone.
  static size_t partsFor(size_t items) { return std::clamp<size_t>(items / 2048, 1, 512); }

  /// `produce(source, emit)` calls `emit(part, item)` for each of a source's items, and does the
  /// same when it is called again. Items must be totally ordered by `<`, and have a sortKey() for
  /// sortByKey().
  template <typename Produce>
  Partition(const Workers &workers, size_t sources, size_t parts, Produce produce) : starts(parts) {
    size_t batches = std::min<size_t>(sources, workers.count() * 8);
    std::vector<std::vector<uint32_t>> next(batches);
    auto produceBatch = [&](size_t batch, auto emit) {
      for (size_t i = sources * batch / batches; i < sources * (batch + 1) / batches; ++i)
        produce(i, emit);
    };

    workers.forEach(batches, [&](size_t batch) {
      next[batch].resize(parts);
      produceBatch(batch, [&](size_t part, const Item &) { ++next[batch][part]; });
    });
    uint32_t total = 0;
    for (size_t part = 0; part < parts; ++part) {
      starts[part] = total;
      for (std::vector<uint32_t> &counts : next)
        total += std::exchange(counts[part], total);
    }
    starts.push_back(total);

    items.resetTo(total);
    workers.forEach(batches, [&](size_t batch) {
      produceBatch(batch,
                   [&](size_t part, const Item &item) { items[next[batch][part]++] = item; });
    });
    workers.forEach(parts, [&](size_t part) {
      sortByKey(std::span(items.begin() + starts[part], items.begin() + starts[part + 1]),
                [](const Item &item) { return item.sortKey(); });
    });
  }

  size_t partCount() const { return starts.size() - 1; }
  size_t itemCount() const { return items.size(); }
  /// The position of a part's first item among all items.
  size_t start(size_t part) const { return starts[part]; }
  std::span<const Item> operator[](size_t part) const {
    return {items.begin() + starts[part], items.begin() + starts[part + 1]};
  }

private:
  std::vector<uint32_t> starts;
  List<Item> items;
};

/// Calls `visit(run)` for each longest run of neighbours that have the same `key(item)`.
template <typename Item, typename GetKey, typename Visit>
void forEachRun(std::span<const Item> items, GetKey key, Visit visit) {
  for (size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && key(items[end]) == key(items[begin]))
      ++end;
    visit(items.subspan(begin, end - begin));
  }
}

} // namespace dsymkit
