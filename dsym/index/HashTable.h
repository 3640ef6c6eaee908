// What .debug_names and the Apple tables have in common: a pool of entries grouped by name, and a
// table of buckets over the names' hashes. One function is inlined in many places, so only names
// are sorted, and each unit then writes its entries to their names' places. Neither format fixes
// the order of the names, so they stay in the shards that a parallel sort leaves them in.
#pragma once

#include "index/Entry.h"
#include "support/Workers.h"

namespace dsymkit {

uint32_t bucketCountFor(size_t rows);

class EntryPool {
public:
  /// Adds the size of each of a unit's entries to `sizes`, by its name.
  using SizeNames = llvm::function_ref<void(size_t unit, std::span<uint32_t> sizes)>;

  /// Makes room for every entry. An Apple table's all have one size, and .debug_names gives 0.
  EntryPool(const Workers &workers, std::span<const IndexedUnit> units, uint32_t appleEntrySize,
            SizeNames sizeNames);

  /// Takes the room for a unit's next entry of one name. Returns where that is in memory, and its
  /// offset in the pool. Each unit may have a thread of its own.
  std::pair<uint8_t *, uint32_t> take(size_t unit, uint32_t name, uint32_t size) {
    Place &place = places[unit][name];
    uint32_t offset = std::exchange(place.offset, place.offset + size);
    return {shards[place.shard].at(offset), shardStarts[place.shard] + offset};
  }

  uint32_t rowCount() const;
  /// The buckets, and then a column each for hashes, names (not in Apple's) and offsets. Those
  /// count from `poolOffset` before the pool.
  Buffer writeHashTable(uint32_t poolOffset) const;

  Chunks shards;

private:
  struct Place {
    uint32_t shard;
    /// From the start of that shard.
    uint32_t offset;
  };
  struct Row {
    uint32_t hash;
    StringOffset name;
    /// From the start of its shard.
    uint32_t offset;
  };
  struct NameUse;

  void layOut(size_t shard, std::span<const NameUse> uses);

  const Workers &workers;
  uint32_t appleEntrySize;
  /// For each name of each unit.
  std::vector<std::vector<Place>> places;
  /// By shard.
  std::vector<std::vector<Row>> rows;
  std::vector<uint64_t> shardStarts;
};

/// Runs `work(unit)` for each unit, those with the most entries first.
void forEachIndexedUnit(const Workers &workers, std::span<const IndexedUnit> units,
                        llvm::function_ref<void(size_t)> work);

} // namespace dsymkit
