#include "IndexBuilder.h"

#include <algorithm>
#include <cctype>

namespace dsymkit::verify::test {
namespace {

struct Row {
  uint32_t hash;
  uint64_t stringOffset;
  uint64_t listOffset;
};

uint32_t hashOf(const std::string &name) {
  uint32_t hash = 5381;
  for (unsigned char letter : name)
    hash = hash * 33 + std::tolower(letter);
  return hash;
}

class Writer {
public:
  explicit Writer(ByteOrder order) : order(order) {}

  void put(uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; ++i)
      bytes += char(value >> 8 * (order == ByteOrder::Little ? i : size - 1 - i));
  }

  std::string bytes;

private:
  ByteOrder order;
};

/// Writes the pool. `entryOffsets` comes from an earlier pass, and is then right.
std::string writePool(const IndexSpec &spec, std::vector<uint64_t> &entryOffsets,
                      std::vector<Row> &rows, std::string &strings) {
  Writer pool(spec.order);
  std::vector<uint64_t> offsets;
  rows.clear();
  strings.assign(1, '\0');
  for (const NameSpec &name : spec.names) {
    if (!name.text.empty()) {
      rows.push_back({hashOf(name.text), strings.size(), pool.bytes.size()});
      strings += name.text + '\0';
    }
    for (const EntrySpec &entry : name.entries) {
      offsets.push_back(pool.bytes.size());
      pool.put(entry.parent < 0 ? 2 : 1, 1);
      pool.put(entry.unit, 1);
      pool.put(entry.die, 4);
      if (entry.parent >= 0)
        pool.put(entryOffsets.empty() ? 0 : entryOffsets.at(entry.parent), 4);
    }
    pool.put(0, 1);
  }
  entryOffsets = offsets;
  return pool.bytes;
}

void writeHashTable(Writer &out, std::vector<Row> &rows, uint32_t bucketCount) {
  std::sort(rows.begin(), rows.end(), [&](const Row &a, const Row &b) {
    return std::pair(a.hash % bucketCount, a.listOffset) <
           std::pair(b.hash % bucketCount, b.listOffset);
  });
  std::vector<uint32_t> buckets(bucketCount);
  for (size_t i = rows.size(); i > 0; --i)
    buckets[rows[i - 1].hash % bucketCount] = i;
  for (uint32_t start : buckets)
    out.put(start, 4);
  for (const Row &row : rows)
    out.put(row.hash, 4);
}

} // namespace

BuiltIndex build(const IndexSpec &spec) {
  std::vector<uint64_t> entryOffsets;
  std::vector<Row> rows;
  std::string strings;
  writePool(spec, entryOffsets, rows, strings);
  std::string pool = writePool(spec, entryOffsets, rows, strings);

  Writer body(spec.order);
  body.put(5, 2);
  body.put(0, 2);
  for (size_t count :
       std::initializer_list<size_t>{spec.unitCount, 0, 0, spec.bucketCount, rows.size(),
                                     spec.abbreviations.size(), spec.augmentation.size()})
    body.put(count, 4);
  body.bytes += spec.augmentation;
  for (uint32_t unit = 0; unit < spec.unitCount; ++unit)
    body.put(unit * 0x100, spec.offsetSize);
  if (spec.bucketCount != 0)
    writeHashTable(body, rows, spec.bucketCount);
  for (const Row &row : rows)
    body.put(row.stringOffset, spec.offsetSize);
  size_t listOffsetsAt = body.bytes.size();
  for (const Row &row : rows)
    body.put(row.listOffset, spec.offsetSize);
  body.bytes.append(spec.abbreviations.begin(), spec.abbreviations.end());
  body.bytes += pool;

  Writer length(spec.order);
  if (spec.offsetSize == 8)
    length.put(UINT32_MAX, 4);
  length.put(body.bytes.size(), spec.offsetSize);
  return {length.bytes + body.bytes, strings, spec.order, length.bytes.size() + listOffsetsAt};
}

} // namespace dsymkit::verify::test
