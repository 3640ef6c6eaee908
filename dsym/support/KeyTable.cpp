#include "support/KeyTable.h"

#include <numeric>

namespace dsymkit {

void KeyTable::internInShard(unsigned number, std::span<const Key> keys,
                             std::span<const uint32_t> chosen, std::vector<Slot> &slots) {
  Shard &shard = shards[number];
  std::scoped_lock lock(shard.mutex);
  // A small unit has only a few keys for each shard.
  for (uint32_t first : chosen.first(std::min(chosen.size(), KeyMap::prefetchDistance)))
    shard.slots.prefetch(keys[first]);
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (size_t ahead = i + 2 * KeyMap::prefetchDistance; ahead < chosen.size())
      __builtin_prefetch(&keys[chosen[ahead]]);
    if (size_t ahead = i + KeyMap::prefetchDistance; ahead < chosen.size())
      shard.slots.prefetch(keys[chosen[ahead]]);
    slots[chosen[i]] =
        shard.slots.findOrAdd(keys[chosen[i]], shard.slots.size() * shardCount + number);
  }
  shard.used = shard.slots.size();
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
    shard.slots = KeyMap();
}

size_t KeyTable::slotLimit() const {
  size_t fullest = 0;
  for (const Shard &shard : shards)
    fullest = std::max<size_t>(fullest, shard.used);
  return fullest * shardCount;
}

} // namespace dsymkit
