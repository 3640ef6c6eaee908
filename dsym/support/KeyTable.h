// Deduplication across threads, in two steps: a KeyTable gives equal contents one slot, and a
// Resolution picks the copy that each slot keeps.
#pragma once

#include "support/KeyMap.h"

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

namespace dsymkit {

/// A small number for a key. Which number depends on timing, so it never decides any order.
using Slot = uint32_t;
constexpr Slot noSlot = ~0U;

class KeyTable {
public:
  /// Returns each key's slot. Thread-safe, and batched so that each lock is taken once.
  std::vector<Slot> intern(std::span<const Key> keys);

  /// Above every slot given out. Call it once no thread is interning.
  size_t slotLimit() const;

  /// Frees the memory, once no more keys will come. The slots stay valid.
  void forgetKeys();

private:
  static constexpr unsigned shardCount = 64;

  struct alignas(128) Shard {
    std::mutex mutex;
    KeyMap slots;
    uint32_t used = 0;
  };

  // With these 6 bits, 102 bits of a key are compared.
  static unsigned shardOf(const Key &key) { return (key.high >> 32) % shardCount; }
  void internInShard(unsigned number, std::span<const Key> keys, std::span<const uint32_t> chosen,
                     std::vector<Slot> &slots);

  std::array<Shard, shardCount> shards;
};

/// Keeps the lowest priority for each slot. A minimum does not depend on the order of the
/// priorities.
class Resolution {
public:
  explicit Resolution(size_t slotLimit = 0) : inverted(slotLimit) {}

  void offer(Slot slot, uint64_t value) {
    uint64_t best = inverted[slot].load(std::memory_order_relaxed);
    while (~value > best &&
           !inverted[slot].compare_exchange_weak(best, ~value, std::memory_order_relaxed)) {
    }
  }

  static constexpr uint64_t noPriority = ~uint64_t(0);
  uint64_t leader(Slot slot) const { return ~inverted[slot].load(std::memory_order_relaxed); }
  size_t slotLimit() const { return inverted.size(); }

private:
  // Priorities are stored inverted, so that zero means that there is none yet.
  std::vector<std::atomic<uint64_t>> inverted;
};

} // namespace dsymkit
