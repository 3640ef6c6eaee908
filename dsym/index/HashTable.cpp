#include "index/HashTable.h"

#include "support/Partition.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <atomic>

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

void forEachIndexedUnit(const Workers &workers, std::span<const IndexedUnit> units,
                        llvm::function_ref<void(size_t)> work) {
  workers.forEachByWeight<char>(
      units.size(), [&](size_t unit) { return units[unit].entries.size(); },
      [&](size_t unit, char) { work(unit); });
}

/// One of a unit's names.
struct EntryPool::NameUse {
  uint32_t hash;
  StringOffset string;
  uint32_t unit, number;
  /// Of its entries.
  uint32_t size;

  uint32_t sortKey() const { return hash; }
  auto operator<=>(const NameUse &) const = default;
};

EntryPool::EntryPool(const Workers &workers, std::span<const IndexedUnit> units,
                     uint32_t appleEntrySize, SizeNames sizeNames)
    : workers(workers), appleEntrySize(appleEntrySize), places(units.size()) {
  std::vector<std::vector<uint32_t>> sizes(units.size());
  std::atomic<size_t> count = 0;
  forEachIndexedUnit(workers, units, [&](size_t unit) {
    sizes[unit].resize(units[unit].names.size());
    sizeNames(unit, sizes[unit]);
    places[unit].resize(sizes[unit].size());
    count += sizes[unit].size() - llvm::count(sizes[unit], 0);
  });
  size_t shardCount = Partition<NameUse>::shardsFor(count);
  Partition<NameUse> sorted(workers, units.size(), shardCount, [&](size_t unit, auto emit) {
    for (auto [number, name, size] : llvm::enumerate(units[unit].names, sizes[unit]))
      if (size != 0) // the multiplication spreads the small hashes of short names
        emit(uint64_t(name.hash * 0x9e3779b1U) * shardCount >> 32,
             {name.hash, name.offset, uint32_t(unit), uint32_t(number), size});
  });

  shards.resize(shardCount);
  rows.resize(shardCount);
  workers.forEach(shardCount, [&](size_t shard) { layOut(shard, sorted[shard]); });
  for (const Buffer &shard : shards)
    shardStarts.push_back(shard.size());
  toStartOffsets(shardStarts);
}

// A row is one name in .debug_names, and in an Apple table all the names with one hash. There each
// name begins with its string and the number of its entries. Zeros end a row.
void EntryPool::layOut(size_t shard, std::span<const NameUse> uses) {
  bool isApple = appleEntrySize != 0;
  size_t mostBytes = 0;
  for (const NameUse &use : uses) {
    __builtin_prefetch(&places[use.unit][use.number], /*forWriting=*/1);
    mostBytes += use.size + (isApple ? 12 : 1);
  }
  Buffer out;
  out.reserve(mostBytes);
  std::vector<Row> ownRows;
  ownRows.reserve(uses.size());
  auto rowOf = [&](const NameUse &use) { return isApple ? use.hash : use.string.value; };
  forEachEqualRange(uses, rowOf, [&](std::span<const NameUse> row) {
    ownRows.push_back({row[0].hash, row[0].string, uint32_t(out.size())});
    forEachEqualRange(row, std::mem_fn(&NameUse::string), [&](std::span<const NameUse> name) {
      uint32_t start = out.size() + (isApple ? 8 : 0), end = start;
      for (const NameUse &use : name)
        places[use.unit][use.number] = {uint32_t(shard), std::exchange(end, end + use.size)};
      if (isApple) {
        out.write(name[0].string);
        out.u32((end - start) / appleEntrySize);
      }
      out.extend(end - start);
    });
    isApple ? out.u32(0) : out.u8(0);
  });
  shards[shard] = std::move(out);
  rows[shard] = std::move(ownRows);
}

uint32_t EntryPool::rowCount() const {
  return llvm::sum_of(llvm::map_range(rows, [](const auto &shard) { return shard.size(); }));
}

Buffer EntryPool::writeHashTable(uint32_t poolOffset) const {
  uint32_t count = rowCount();
  uint32_t buckets = bucketCountFor(count);
  size_t shardCount = Partition<PlacedRow>::shardsFor(count);
  uint32_t bucketsPerShard = llvm::divideCeil(buckets, shardCount);
  Partition<PlacedRow> sorted(workers, rows.size(), shardCount, [&](size_t source, auto emit) {
    for (const Row &row : rows[source]) {
      uint32_t bucket = row.hash % buckets;
      emit(bucket / bucketsPerShard, {uint64_t(bucket) << 32 | row.hash, row.name.value,
                                      uint32_t(poolOffset + shardStarts[source] + row.offset)});
    }
  });

  // DWARF counts rows from 1 and marks an empty bucket with 0. Apple's values are one lower.
  bool isDwarf = appleEntrySize == 0;
  uint32_t emptyBucket = isDwarf ? 0 : ~0U;
  size_t columns = isDwarf ? 3 : 2;
  Buffer table;
  uint8_t *words = table.extend(4 * (buckets + columns * count));
  auto setWord = [&](size_t index, uint32_t value) { store(words + 4 * index, value); };
  workers.forEach(shardCount, [&](size_t shard) {
    size_t endBucket = std::min<size_t>(buckets, (shard + 1) * bucketsPerShard);
    for (size_t bucket = shard * bucketsPerShard; bucket < endBucket; ++bucket)
      setWord(bucket, emptyBucket);
    // Backwards, so that a bucket ends up pointing at its first row.
    size_t index = sorted.start(shard + 1);
    for (const PlacedRow &row : llvm::reverse(sorted[shard])) {
      setWord(row.bucket(), emptyBucket + index--);
      setWord(buckets + index, uint32_t(row.order));
      if (isDwarf)
        setWord(buckets + count + index, row.name);
      setWord(buckets + (columns - 1) * count + index, row.dataOffset);
    }
  });
  return table;
}

} // namespace dsymkit
