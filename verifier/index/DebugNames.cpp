// A .debug_names section is a run of indexes (DWARF 5, section 6.1.1). Each is laid out as:
//
//   header, unit lists, buckets, hashes, string offsets, list offsets, abbreviations, entry pool
//
// libdwarf's reader is not used: it passes over the very faults that are sought here.

#include "index/Decode.h"
#include "index/EntryPool.h"
#include "index/HashTable.h"

namespace dsymkit::verify {
namespace {

struct Counts {
  uint64_t compileUnits;
  uint64_t localTypeUnits;
  uint64_t foreignTypeUnits;
  uint64_t buckets;
  uint64_t names;
  uint64_t abbreviationBytes;

  uint64_t hashes() const { return buckets == 0 ? 0 : names; } // the hash table is optional
  uint64_t bytesBeforePool(uint64_t offsetSize) const {
    return (compileUnits + localTypeUnits + 2 * names) * offsetSize + 8 * foreignTypeUnits +
           4 * (buckets + hashes()) + abbreviationBytes;
  }
};

Dialect dialectOf(std::string_view augmentation) {
  augmentation = augmentation.substr(0, augmentation.find('\0'));
  if (augmentation == "GDB")
    return Dialect::Gdb1;
  if (augmentation == "GDB2")
    return Dialect::Gdb2;
  return augmentation == "GDB3" ? Dialect::Gdb3 : Dialect::Standard;
}

/// Throws unless everything that the header counts fits in the index.
Counts readHeader(Cursor &cursor, Table &table) {
  if (uint64_t version = cursor.fixed(2); version != 5)
    throw InputError("the version is ", version, ", expected 5");
  cursor.skip(2);
  Counts counts{cursor.fixed(4), cursor.fixed(4), cursor.fixed(4),
                cursor.fixed(4), cursor.fixed(4), cursor.fixed(4)};
  table.dialect = dialectOf(cursor.take((cursor.fixed(4) + 3) / 4 * 4));
  if (uint64_t needed = counts.bytesBeforePool(table.offsetSize); needed > cursor.remaining())
    throw InputError("the counts need ", needed, " bytes, but the index has ", cursor.remaining());
  return counts;
}

template <typename T> std::vector<T> readArray(Cursor &cursor, uint64_t count, unsigned size) {
  std::vector<T> values(count);
  for (T &value : values)
    value = cursor.fixed(size);
  return values;
}

void readNames(Cursor &cursor, const Counts &counts, const StringSection &strings, Table &table,
               Findings &findings) {
  Buckets buckets{cursor.position(), readArray<uint32_t>(cursor, counts.buckets, 4),
                  readArray<uint32_t>(cursor, counts.hashes(), 4)};
  for (uint32_t &start : buckets.starts)
    --start; // they count from one, and zero wraps to Buckets::empty
  table.names.resize(counts.names);
  for (Name &name : table.names) {
    Place place = table.placeOf(cursor.position());
    name = strings.resolve(cursor.fixed(table.offsetSize), place, findings);
  }
  if (counts.buckets == 0)
    return; // a lookup reads every name, so even a repeated one is found

  for (size_t i = 0; i < counts.names; ++i)
    table.names[i].hash = buckets.hashes[i];
  checkBuckets(table, buckets, findings);
  checkHashes(table, strings, findings);
  checkNamesAreDistinct(table, counts.buckets, findings);
}

/// `bytes` is the section up to the end of the index, whose header starts at `start`.
void decodeIndex(std::string_view bytes, ByteOrder order, uint64_t start,
                 const StringSection &strings, Table &table, Findings &findings) {
  Cursor cursor(bytes, order, start);
  Counts counts = readHeader(cursor, table);
  table.compileUnits = readArray<uint64_t>(cursor, counts.compileUnits, table.offsetSize);
  table.localTypeUnits = readArray<uint64_t>(cursor, counts.localTypeUnits, table.offsetSize);
  table.foreignTypeUnits = readArray<uint64_t>(cursor, counts.foreignTypeUnits, 8);
  readNames(cursor, counts, strings, table, findings);

  EntryPool pool{bytes, order, 0, readArray<uint64_t>(cursor, counts.names, table.offsetSize)};
  pool.start = cursor.position() + counts.abbreviationBytes;
  if (counts.names == 0 && counts.abbreviationBytes == 0)
    return;
  std::optional<Abbreviations> abbreviations =
      decodeAbbreviations({bytes.substr(0, pool.start), order, cursor.position()}, table, findings);
  if (!abbreviations) {
    table.isDamaged = true;
    return;
  }
  decodeEntries(pool, *abbreviations, table, findings);
  linkParents(pool, table, findings);
}

} // namespace

std::vector<Table> decodeDebugNames(const TableInput &input, Findings &findings) {
  std::vector<Table> tables;
  StringSection strings(input.strings);
  // A linker may pad the section with zeros.
  uint64_t end = input.section.find_last_not_of('\0') + 1;
  for (Cursor cursor(input.section, input.order); cursor.position() < end;) {
    Table &table = tables.emplace_back();
    table.offset = cursor.position();
    bool knowsNextIndex = false;
    try {
      auto [length, offsetSize] = cursor.initialLength();
      if (length > cursor.remaining())
        throw InputError("the length is ", length, " bytes, but the section has ",
                         cursor.remaining(), " more");
      table.offsetSize = offsetSize;
      cursor.skip(length);
      knowsNextIndex = length != 0;
      decodeIndex(input.section.substr(0, cursor.position()), input.order,
                  cursor.position() - length, strings, table, findings);
    } catch (const InputError &error) {
      findings.add(Check::IndexHeader, table.placeOf(table.offset), error.what());
      table.isDamaged = true;
      if (!knowsNextIndex)
        break;
    }
  }
  return tables;
}

} // namespace dsymkit::verify
