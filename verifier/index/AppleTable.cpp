// An Apple table is laid out as:
//
//   header, atoms (the layout of an entry), buckets, hashes, an offset for each hash, data
//
// A hash's data is a run of (string offset, count, entries), one for each name with that hash,
// and ends in a zero.

#include "index/Decode.h"
#include "index/HashTable.h"
#include "support/DwarfNames.h"

#include <algorithm>

namespace dsymkit::verify {
namespace {

constexpr uint64_t magic = 0x48415348; // "HASH"

enum class AtomType : uint16_t { DieOffset = 1, Tag = 3, QualifiedNameHash = 6 };

struct Atom {
  AtomType type;
  unsigned size;
};

class AppleDecoder {
public:
  AppleDecoder(TableKind kind, const TableInput &input, Findings &findings)
      : input(input), strings(input.strings), findings(findings) {
    table.kind = kind;
  }

  Table decode() {
    try {
      Cursor cursor(input.section, input.order);
      readHeader(cursor);
      readHashTable(cursor);
    } catch (const InputError &error) {
      findings.add(Check::IndexHeader, table.placeOf(0), error.what());
      table.isDamaged = true;
    }
    return std::move(table);
  }

private:
  void readHeader(Cursor &cursor);
  void readAtoms(Cursor header);
  void readHashTable(Cursor &cursor);
  void readData(Cursor cursor, uint32_t hash);
  Entry readEntry(Cursor &cursor) const;

  const TableInput &input;
  StringSection strings;
  Findings &findings;
  Table table;
  std::vector<Atom> atoms;
  uint64_t dieBase = 0;
  uint64_t bucketCount = 0;
  uint64_t hashCount = 0;
};

void AppleDecoder::readHeader(Cursor &cursor) {
  if (uint64_t found = cursor.fixed(4); found != magic)
    throw InputError("the magic number is ", Hex{found}, ", expected ", Hex{magic});
  if (uint64_t version = cursor.fixed(2); version != 1)
    throw InputError("the version is ", version, ", expected 1");
  if (uint64_t function = cursor.fixed(2); function != 0)
    throw InputError("the hash function is ", function, ", expected 0");
  bucketCount = cursor.fixed(4);
  hashCount = cursor.fixed(4);
  uint64_t atomBytes = cursor.fixed(4);
  if (uint64_t needed = atomBytes + 4 * bucketCount + 8 * hashCount; needed > cursor.remaining())
    throw InputError("the counts need ", needed, " bytes, but the table has ", cursor.remaining());
  if (bucketCount == 0 && hashCount != 0)
    throw InputError("there are hashes but no buckets");
  readAtoms(
      {input.section.substr(0, cursor.position() + atomBytes), input.order, cursor.position()});
  cursor.skip(atomBytes);
}

void AppleDecoder::readAtoms(Cursor header) {
  dieBase = header.fixed(4);
  bool hasDie = false;
  for (uint64_t count = header.fixed(4); count != 0; --count) {
    auto type = AtomType(header.fixed(2));
    uint64_t form = header.fixed(2);
    // A debugger steps over entries by multiplying, so their size must be fixed.
    unsigned size = fixedSizeOf(form, {}).value_or(0);
    if (size == 0)
      throw InputError("an atom has ", formName(form), ", expected a form of fixed size");
    atoms.push_back({type, size});
    hasDie |= type == AtomType::DieOffset;
    table.hasQualifiedHashes |= type == AtomType::QualifiedNameHash;
  }
  if (!hasDie)
    throw InputError("no atom holds the DIE offset");
}

void AppleDecoder::readHashTable(Cursor &cursor) {
  Buckets buckets{cursor.position(), std::vector<uint32_t>(bucketCount),
                  std::vector<uint32_t>(hashCount)};
  for (auto *array : {&buckets.starts, &buckets.hashes})
    for (uint32_t &value : *array)
      value = cursor.fixed(4);
  checkBuckets(table, buckets, findings);

  // A lookup stops at the first matching hash.
  std::vector<uint32_t> sorted = buckets.hashes;
  std::sort(sorted.begin(), sorted.end());
  for (size_t i = 1; i < sorted.size(); ++i)
    if (sorted[i] == sorted[i - 1])
      findings.add(Check::NameDuplicate, table.placeOf(buckets.offset + 4 * bucketCount), "hash ",
                   Hex{sorted[i]}, " is listed twice");

  // Each hash's data may reach as far as the next one's, so that no byte is read twice.
  uint64_t dataStart = cursor.position() + 4 * hashCount;
  std::vector<std::pair<uint64_t, uint32_t>> pieces;
  for (uint32_t hash : buckets.hashes) {
    Place place = table.placeOf(cursor.position());
    if (uint64_t start = cursor.fixed(4); start >= dataStart && start < input.section.size()) {
      pieces.emplace_back(start, hash);
    } else {
      findings.add(Check::EntryList, place, "the list of hash ", Hex{hash}, ", at ", Hex{start},
                   ", is outside the table's data");
      table.isDamaged = true;
    }
  }
  std::sort(pieces.begin(), pieces.end());
  for (size_t i = 0; i < pieces.size(); ++i) {
    uint64_t end = i + 1 < pieces.size() ? pieces[i + 1].first : input.section.size();
    readData({input.section.substr(0, end), input.order, pieces[i].first}, pieces[i].second);
  }
  checkHashes(table, strings, findings);
  checkNamesAreDistinct(table, bucketCount, findings);
}

void AppleDecoder::readData(Cursor cursor, uint32_t hash) {
  Place start = table.placeOf(cursor.position());
  size_t names = table.names.size();
  size_t entries = table.entries.size();
  try {
    while (uint64_t stringOffset = cursor.fixed(4)) {
      table.names.push_back(
          strings.resolve(stringOffset, table.placeOf(cursor.position() - 4), findings));
      table.names.back().hash = hash;
      for (uint64_t count = cursor.fixed(4); count != 0; --count)
        table.entries.push_back(readEntry(cursor));
    }
    // Apple's dsymutil lists the empty name, whose string offset of 0 ends the list at once.
    constexpr uint32_t hashOfEmptyName = 5381;
    if (table.entries.size() == entries && hash != hashOfEmptyName)
      findings.add(Check::EntryList, start, "hash ", Hex{hash}, " has no entries");
  } catch (const InputError &) {
    findings.add(Check::EntryList, start, "the list of hash ", Hex{hash},
                 " does not end before the next one or the end of the table");
    table.isDamaged = true;
    table.names.resize(names);
    table.entries.resize(entries);
  }
}

Entry AppleDecoder::readEntry(Cursor &cursor) const {
  Entry entry{.offset = cursor.position(), .name = uint32_t(table.names.size() - 1)};
  for (auto [type, size] : atoms) {
    uint64_t value = cursor.fixed(size);
    if (type == AtomType::DieOffset)
      entry.die = dieBase + value;
    else if (type == AtomType::Tag)
      entry.tag = value;
    else if (type == AtomType::QualifiedNameHash)
      entry.qualifiedHash = value;
  }
  return entry;
}

} // namespace

Table decodeAppleTable(TableKind kind, const TableInput &input, Findings &findings) {
  return AppleDecoder(kind, input, findings).decode();
}

} // namespace dsymkit::verify
