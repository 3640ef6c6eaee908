#include "index/HashTable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DJB.h"
#include "llvm/Support/JSON.h"

#include <algorithm>
#include <cstring>

namespace dsymkit::verify {

Name StringSection::resolve(uint64_t stringOffset, Place place, Findings &findings) const {
  if (stringOffset < bytes.size())
    return {place.offset, bytes.data() + stringOffset};
  findings.add(Check::StringOffset, place, "string offset ", Hex{stringOffset},
               " is past the end of .debug_str, ", Hex{bytes.size()});
  return {place.offset};
}

const char *StringSection::startOf(const char *text) const {
  return bytes.data() + (bytes.substr(0, text - bytes.data()).rfind('\0') + 1);
}

void checkBuckets(const Table &table, const Buckets &buckets, Findings &findings) {
  size_t count = buckets.starts.size();
  auto placeOf = [&](size_t bucket) { return table.placeOf(buckets.offset + 4 * bucket); };
  auto spell = [](uint32_t start) {
    return start == Buckets::empty ? "no hash" : concat("hash number ", start);
  };

  std::vector<uint32_t> expected(count, Buckets::empty);
  for (size_t i = 0, previous = count; i < buckets.hashes.size(); ++i) {
    size_t bucket = buckets.hashes[i] % count;
    if (expected[bucket] == Buckets::empty)
      expected[bucket] = i;
    else if (bucket != previous)
      findings.add(Check::Bucket, placeOf(bucket), "hash number ", i, " belongs to bucket ", bucket,
                   " but lies apart from that bucket's other hashes");
    previous = bucket;
  }
  for (size_t bucket = 0; bucket < count; ++bucket)
    if (buckets.starts[bucket] != expected[bucket])
      findings.add(Check::Bucket, placeOf(bucket), "bucket ", bucket, " leads to ",
                   spell(buckets.starts[bucket]), ", expected ", spell(expected[bucket]));
}

static uint32_t hashOf(const Table &table, const char *text) {
  if (table.kind != TableKind::DebugNames)
    return llvm::djbHash(text);
  // gdb folds the case of ASCII letters only. DWARF's folding agrees up to the first other letter.
  uint32_t hash = llvm::djbHash("");
  for (; *text && (llvm::isASCII(*text) || table.dialect != Dialect::Standard); ++text)
    hash = hash * 33 + uint8_t(llvm::toLower(*text));
  // LLVM 22 means to hash what is not UTF-8 as U+FFFD, but overruns its stack on some of it.
  return *text ? llvm::caseFoldingDjbHash(llvm::json::fixUTF8(text), hash) : hash;
}

void checkHashes(const Table &table, const StringSection &strings, Findings &findings) {
  constexpr size_t batchSize = 4096;
  findings.collectInParallel(table.names.size(), batchSize, [&](size_t i, Findings &found) {
    const Name &name = table.names[i];
    if (!name.text || hashOf(table, name.text) == name.hash)
      return;
    const char *whole = strings.startOf(name.text);
    if (hashOf(table, whole) == name.hash)
      return found.addLazily(Check::StringOffset, [&] {
        return Finding{table.placeOf(name.offset),
                       concat("the string offset is ",
                              Counted{size_t(name.text - whole), "byte", "bytes"},
                              " past the start of the name"),
                       whole};
      });
    found.addLazily(Check::Hash, [&] {
      return Finding{table.placeOf(name.offset),
                     concat("the stored hash is ", Hex{name.hash}, ", expected ",
                            Hex{hashOf(table, name.text)}),
                     name.text};
    });
  });
}

static void checkDistinct(const Table &table, std::vector<Name> &names, Findings &findings) {
  // Equal names have equal hashes, so few strings are compared.
  auto precedes = [](const Name &a, const Name &b) {
    return a.hash != b.hash ? a.hash < b.hash : a.text != b.text && std::strcmp(a.text, b.text) < 0;
  };
  std::sort(names.begin(), names.end(), [&](const Name &a, const Name &b) {
    return precedes(a, b) || (!precedes(b, a) && a.offset < b.offset);
  });
  for (size_t i = 1; i < names.size(); ++i)
    if (!precedes(names[i - 1], names[i]))
      findings.addLazily(Check::NameDuplicate, [&] {
        return Finding{table.placeOf(names[i].offset),
                       concat("the name is also at ", Hex{names[i - 1].offset}), names[i].text};
      });
}

void checkNamesAreDistinct(const Table &table, size_t bucketCount, Findings &findings) {
  std::vector<Name> bucket;
  for (const Name &name : table.names) {
    if (!bucket.empty() && bucket.front().hash % bucketCount != name.hash % bucketCount) {
      checkDistinct(table, bucket, findings);
      bucket.clear();
    }
    if (name.text)
      bucket.push_back(name);
  }
  checkDistinct(table, bucket, findings);
}

} // namespace dsymkit::verify
