#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace dsymkit {

/// Sorts by `<`, given a `key(item)` that never falls as items rise. Hashes, addresses and offsets
/// are spread evenly, so dealing them into bins does nearly all the work without the mispredicted
/// branches of a comparison sort. A crowded bin still takes only n log n.
template <typename Item, typename GetKey> void sortByKey(std::span<Item> items, GetKey key) {
  constexpr size_t fewItems = 24;
  if (std::is_sorted(items.begin(), items.end()))
    return;
  if (items.size() <= fewItems)
    return std::sort(items.begin(), items.end());

  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
  for (const Item &item : items) {
    lowest = std::min<uint64_t>(lowest, key(item));
    highest = std::max<uint64_t>(highest, key(item));
  }
  int shift =
      std::max<int>(0, int(std::bit_width(highest - lowest)) - int(std::bit_width(items.size())));
  auto binOf = [&](const Item &item) { return (key(item) - lowest) >> shift; };
  std::vector<uint32_t> ends(((highest - lowest) >> shift) + 1);
  for (const Item &item : items)
    ++ends[binOf(item)];
  uint32_t total = 0;
  for (uint32_t &end : ends)
    total += std::exchange(end, total);
  for (const Item &item : std::vector<Item>(items.begin(), items.end()))
    items[ends[binOf(item)]++] = item;

  auto begin = items.begin();
  for (uint32_t end : ends) {
    if (items.begin() + end - begin > 1 && !std::is_sorted(begin, items.begin() + end))
      std::sort(begin, items.begin() + end);
    begin = items.begin() + end;
  }
}

/// Sorts ranges, drops the empty ones, and joins those that overlap, and if `joinsNeighbours` those
/// that touch.
template <typename Ranges> void coalesce(Ranges &ranges, bool joinsNeighbours = true) {
  sortByKey(std::span(ranges.data(), ranges.size()), [](auto range) { return range.begin; });
  size_t kept = 0;
  for (auto range : ranges) {
    if (range.begin >= range.end)
      continue;
    if (kept && (range.begin < ranges[kept - 1].end ||
                 (joinsNeighbours && range.begin == ranges[kept - 1].end)))
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    else
      ranges[kept++] = range;
  }
  ranges.resize(kept);
}

} // namespace dsymkit
