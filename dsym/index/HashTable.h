// What .debug_names and the Apple tables have in common: entries grouped by name, and a table of
// buckets over the names' hashes. Neither format fixes the order of the groups, so they stay in
// the shards that a parallel sort leaves them in.
#pragma once

#include "index/Entry.h"
#include "support/Partition.h"

namespace dsymkit {

/// A use of a name: an entry in the Apple tables, and one of a unit's names in .debug_names.
struct NameUse {
  /// The hash above the string offset, so that one comparison orders both.
  uint64_t name;
  /// The unit's position above the position in it of the entry or name.
  uint64_t position;

  static NameUse of(IndexName name, size_t unit, size_t number) {
    return {uint64_t(name.hash) << 32 | name.offset.value, uint64_t(unit) << 32 | number};
  }
  uint32_t hash() const { return name >> 32; }
  StringOffset string() const { return StringOffset(uint32_t(name)); }
  uint32_t unit() const { return position >> 32; }
  uint32_t number() const { return uint32_t(position); }
  uint32_t sortKey() const { return hash(); }
  bool operator<(const NameUse &other) const {
    return name != other.name ? name < other.name : position < other.position;
  }
};

/// Sorts by hash and name within each shard. `forEachUse(unit, visit)` gives `count` uses at most.
template <typename ForEachUse>
Partition<NameUse> groupByName(const Workers &workers, size_t units, size_t count,
                               ForEachUse forEachUse) {
  size_t shards = Partition<NameUse>::shardsFor(count);
  return {workers, units, shards, [&](size_t unit, auto emit) {
            // The multiplication spreads the small hashes of short names.
            forEachUse(unit, [&](NameUse use) {
              emit(uint64_t(use.hash() * 0x9e3779b1U) * shards >> 32, use);
            });
          }};
}

/// A row of the hash table.
struct HashRow {
  uint32_t hash;
  StringOffset name;
  /// Where its data starts, from the start of its shard's data.
  uint32_t dataOffset;
};

struct HashTable {
  uint32_t bucketCount = 0;
  uint32_t rowCount = 0;
  /// The buckets, and then a column each for hashes, names (not in Apple's) and data offsets.
  Buffer bytes;
};

uint32_t bucketCountFor(size_t rows);

/// `rows[p]` are the rows whose data is in shard p, and that data starts at `shardStarts[p]`.
HashTable writeHashTable(const Workers &workers, std::span<const std::vector<HashRow>> rows,
                         std::span<const uint64_t> shardStarts, Accelerator format);

} // namespace dsymkit
