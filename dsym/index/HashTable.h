// What .debug_names and the Apple tables have in common: entries grouped by name, and a table of
// buckets over the names' hashes. Neither format fixes the order of the groups, so they stay in
// the parts that a parallel sort leaves them in.
#pragma once

#include "index/Entry.h"
#include "support/Partition.h"

#include <optional>

namespace dsymkit {

struct EntryRef {
  /// The hash above the string offset, so that one comparison orders both.
  uint64_t name;
  /// The unit's position above the entry's position in it.
  uint64_t position;

  uint32_t hash() const { return name >> 32; }
  StringOffset string() const { return StringOffset(uint32_t(name)); }
  uint32_t unit() const { return position >> 32; }
  uint32_t entry() const { return uint32_t(position); }
  uint32_t sortKey() const { return hash(); }
  bool operator<(const EntryRef &other) const {
    return name != other.name ? name < other.name : position < other.position;
  }
};

/// Which part holds a hash. The multiplication spreads the small hashes of short names.
inline size_t partOfHash(uint32_t hash, size_t parts) {
  return uint64_t(hash * 0x9e3779b1U) * parts >> 32;
}

/// The entries of one Apple table, or else all entries, sorted by hash and name within each part.
Partition<EntryRef> groupByName(const Workers &workers, std::span<const IndexedUnit> units,
                                std::optional<AppleTable> table);

/// A row of the hash table.
struct HashRow {
  uint32_t hash;
  StringOffset name;
  /// Where its data starts, from the start of its part's data.
  uint32_t dataOffset;
};

struct HashTable {
  uint32_t bucketCount = 0;
  uint32_t rowCount = 0;
  /// The buckets, and then a column each for hashes, names (not in Apple's) and data offsets.
  Buffer bytes;
};

uint32_t bucketCountFor(size_t rows);

/// `rows[p]` are the rows whose data is in part p, and that data starts at `partStarts[p]`.
HashTable writeHashTable(const Workers &workers, std::span<const std::vector<HashRow>> rows,
                         std::span<const uint64_t> partStarts, Accelerator format);

} // namespace dsymkit
