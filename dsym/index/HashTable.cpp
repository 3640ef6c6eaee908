#include "index/HashTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace dsymkit {
namespace {

struct PlacedRow {
  /// The bucket above the hash.
  uint64_t order;
  uint32_t name;
  uint32_t dataOffset;

  uint32_t bucket() const { return order >> 32; }
  uint64_t sortKey() const { return order; }
  bool operator<(const PlacedRow &other) const {
    return order != other.order ? order < other.order : name < other.name;
  }
};

} // namespace

// The loads that readers are used to from LLVM's tables.
uint32_t bucketCountFor(size_t rows) {
  return rows > 1024 ? rows / 4 : rows > 16 ? rows / 2 : std::max<size_t>(rows, 1);
}

HashTable writeHashTable(const Workers &workers, std::span<const std::vector<HashRow>> rows,
                         std::span<const uint64_t> shardStarts, Accelerator format) {
  HashTable table;
  for (const auto &shard : rows)
    table.rowCount += shard.size();
  uint32_t buckets = table.bucketCount = bucketCountFor(table.rowCount);

  size_t shards = Partition<PlacedRow>::shardsFor(table.rowCount);
  uint32_t bucketsPerShard = llvm::divideCeil(buckets, shards);
  Partition<PlacedRow> sorted(workers, rows.size(), shards, [&](size_t source, auto emit) {
    for (const HashRow &row : rows[source]) {
      uint32_t bucket = row.hash % buckets;
      emit(bucket / bucketsPerShard, {uint64_t(bucket) << 32 | row.hash, row.name.value,
                                      uint32_t(shardStarts[source] + row.dataOffset)});
    }
  });

  // DWARF counts rows from 1 and marks an empty bucket with 0. Apple's values are one lower.
  bool isDwarf = format == Accelerator::Dwarf;
  uint32_t emptyBucket = isDwarf ? 0 : ~0U;
  size_t columns = isDwarf ? 3 : 2;
  uint8_t *words = table.bytes.extend(4 * (buckets + columns * table.rowCount));
  auto setWord = [&](size_t index, uint32_t value) { store(words + 4 * index, value); };
  workers.forEach(shards, [&](size_t shard) {
    size_t endBucket = std::min<size_t>(buckets, (shard + 1) * bucketsPerShard);
    for (size_t bucket = shard * bucketsPerShard; bucket < endBucket; ++bucket)
      setWord(bucket, emptyBucket);
    // Backwards, so that a bucket ends up pointing at its first row.
    size_t index = sorted.start(shard + 1);
    for (const PlacedRow &row : llvm::reverse(sorted[shard])) {
      setWord(row.bucket(), emptyBucket + index--);
      setWord(buckets + index, uint32_t(row.order));
      if (isDwarf)
        setWord(buckets + table.rowCount + index, row.name);
      setWord(buckets + (columns - 1) * table.rowCount + index, row.dataOffset);
    }
  });
  return table;
}

} // namespace dsymkit
