#include "strings/StringPool.h"

namespace dsymkit {

StringPool::StringPool(const Workers &workers, std::vector<StringList> unitLists,
                       const KeyTable &table, uint64_t start)
    : lists(std::move(unitLists)), unitStarts(lists.size()), offsets(table.slotLimit()) {
  auto priorityOf = [&](size_t unit, const StringList::Item &item) {
    return uint64_t(unit) << 32 | (&item - lists[unit].items.data());
  };
  Resolution owners(table.slotLimit());
  workers.forEach(lists.size(), [&](size_t unit) {
    for (const StringList::Item &item : lists[unit].items)
      owners.offer(item.slot, priorityOf(unit, item));
  });
  workers.forEach(lists.size(), [&](size_t unit) {
    std::vector<StringList::Item> &items = lists[unit].items;
    uint64_t count = 0, size = 0;
    // A branch here would keep the cache misses from overlapping.
    for (const StringList::Item &item : items) {
      bool isOwned = owners.leader(item.slot) == priorityOf(unit, item);
      size += isOwned * (item.size + uint64_t(1));
      items[std::exchange(count, count + isOwned)] = item;
    }
    items.resize(count);
    unitStarts[unit] = size;
  });
  total = start + toStartOffsets(unitStarts);
  workers.forEach(lists.size(), [&](size_t unit) {
    uint64_t next = unitStarts[unit] += start;
    for (const StringList::Item &item : lists[unit].items)
      offsets[item.slot] = std::exchange(next, next + item.size + 1);
  });
}

void StringPool::write(size_t unit, Buffer &scratch,
                       llvm::function_ref<void(uint64_t, Bytes)> write) const {
  constexpr size_t batchSize = 256 << 10; // stays in cache between our copy and the kernel's
  constexpr size_t prefetchDistance = 8;
  const std::vector<StringList::Item> &items = lists[unit].items;
  uint64_t offset = unitStarts[unit];
  for (size_t next = 0; next < items.size(); offset += scratch.size()) {
    for (scratch.clear(); next < items.size() && scratch.size() < batchSize; ++next) {
      prefetchText(items[std::min(next + prefetchDistance, items.size() - 1)].data);
      scratch.string(items[next].text());
    }
    write(offset, scratch.bytes());
  }
}

} // namespace dsymkit
