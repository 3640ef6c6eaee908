#include "support/KeyTable.h"

#include <numeric>

namespace dsymkit {

KeyTable::Cell &KeyTable::Shard::probe(uint64_t low, uint32_t high) {
  size_t mask = cells.size() - 1;
  for (size_t index = low & mask;; index = (index + 1) & mask) {
    Cell &cell = cells[index];
    if (cell.slot == noSlot || (cell.low == low && cell.high == high))
      return cell;
  }
}

void KeyTable::Shard::grow() {
  std::vector<Cell> old(cells.size() * 2);
  old.swap(cells);
  for (const Cell &cell : old)
    if (cell.slot != noSlot)
      probe(cell.low, cell.high) = cell;
}

void KeyTable::internInShard(unsigned number, std::span<const Key> keys,
                             std::span<const uint32_t> chosen, std::vector<Slot> &slots) {
  constexpr size_t prefetchDistance = 8;
  Shard &shard = shards[number];
  std::scoped_lock lock(shard.mutex);
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (i + prefetchDistance < chosen.size())
      __builtin_prefetch(
          &shard.cells[keys[chosen[i + prefetchDistance]].low & (shard.cells.size() - 1)]);
    const Key &key = keys[chosen[i]];
    Cell &cell = shard.probe(key.low, uint32_t(key.high));
    if (cell.slot == noSlot)
      cell = {key.low, uint32_t(key.high), shard.used++ * shardCount + number};
    slots[chosen[i]] = cell.slot;
    if (size_t(shard.used) * 4 > shard.cells.size() * 3)
      shard.grow();
  }
}

std::vector<Slot> KeyTable::intern(std::span<const Key> keys) {
  std::array<uint32_t, shardCount + 1> starts{};
  for (const Key &key : keys)
    ++starts[shardOf(key) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<uint32_t> byShard(keys.size());
  auto next = starts;
  for (uint32_t i = 0; i < keys.size(); ++i)
    byShard[next[shardOf(keys[i])]++] = i;

  // Batches begin at different shards, so that threads do not queue behind each other.
  std::vector<Slot> slots(keys.size());
  for (unsigned step = 0; step < shardCount; ++step) {
    unsigned shard = (step + keys.size()) % shardCount;
    if (uint32_t count = starts[shard + 1] - starts[shard])
      internInShard(shard, keys, {&byShard[starts[shard]], count}, slots);
  }
  return slots;
}

void KeyTable::forgetKeys() {
  for (Shard &shard : shards)
    shard.cells = std::vector<Cell>();
}

size_t KeyTable::slotLimit() const {
  size_t fullest = 0;
  for (const Shard &shard : shards)
    fullest = std::max<size_t>(fullest, shard.used);
  return fullest * shardCount;
}

} // namespace dsymkit
