#include "strings/StringPool.h"

namespace dsymkit {
namespace {

uint64_t priorityOf(size_t unit, size_t id) { return uint64_t(unit) << 32 | id; }

} // namespace

template <typename Visit> void StringPool::forEachOwned(size_t unit, Visit visit) const {
  const auto &items = lists[unit]->items;
  for (size_t id = 0; id < items.size(); ++id)
    if (owners.leader(items[id].slot) == priorityOf(unit, id))
      visit(items[id]);
}

StringPool::StringPool(const Workers &workers, std::vector<const StringList *> unitLists,
                       const KeyTable &table, uint64_t start)
    : lists(std::move(unitLists)), owners(table.slotLimit()), unitStarts(lists.size()),
      offsets(table.slotLimit()) {
  workers.forEach(lists.size(), [&](size_t unit) {
    const auto &items = lists[unit]->items;
    for (size_t id = 0; id < items.size(); ++id)
      owners.offer(items[id].slot, priorityOf(unit, id));
  });
  workers.forEach(lists.size(), [&](size_t unit) {
    uint64_t size = 0;
    forEachOwned(unit, [&](const StringList::Item &item) { size += item.size + 1; });
    unitStarts[unit] = size;
  });
  total = start + toStartOffsets(unitStarts);
  workers.forEach(lists.size(), [&](size_t unit) {
    uint64_t next = unitStarts[unit] += start;
    forEachOwned(unit, [&](const StringList::Item &item) {
      offsets[item.slot] = next;
      next += item.size + 1;
    });
  });
}

void StringPool::write(size_t unit, Buffer &scratch,
                       llvm::function_ref<void(uint64_t, Bytes)> write) const {
  constexpr size_t batchSize = 256 << 10; // stays in cache between our copy and the kernel's
  uint64_t next = unitStarts[unit];
  auto flush = [&] {
    write(next, scratch.bytes());
    next += scratch.size();
    scratch.clear();
  };
  scratch.clear();
  const StringList::Item *end = std::to_address(lists[unit]->items.end());
  forEachOwned(unit, [&](const StringList::Item &item) {
    if (constexpr ptrdiff_t ahead = 8; end - &item > ahead)
      prefetchText((&item)[ahead].data);
    scratch.string(item.text());
    if (scratch.size() >= batchSize)
      flush();
  });
  flush();
}

} // namespace dsymkit
