// The half of a table that takes a debugger from a string to a name: strings, hashes and buckets.
#pragma once

#include "index/Table.h"

namespace dsymkit::verify {

class StringSection {
public:
  /// Drops an unterminated tail, so that every offset in range starts a C string.
  explicit StringSection(std::string_view section)
      : bytes(section.substr(0, section.rfind('\0') + 1)) {}

  /// The name whose string offset is stored at `place`.
  Name resolve(uint64_t stringOffset, Place place, Findings &findings) const;

  /// The start of the string that `text` lies in. Linkers share the tails of strings.
  const char *startOf(const char *text) const;

private:
  std::string_view bytes;
};

struct Buckets {
  static constexpr uint32_t empty = UINT32_MAX;

  uint64_t offset = 0;          // of the array, in the table's section
  std::vector<uint32_t> starts; // each a position in `hashes`, from zero
  std::vector<uint32_t> hashes;
};

/// A lookup goes to its bucket's start, and stops at the first hash of another bucket.
void checkBuckets(const Table &table, const Buckets &buckets, Findings &findings);

void checkHashes(const Table &table, const StringSection &strings, Findings &findings);

void checkNamesAreDistinct(const Table &table, size_t bucketCount, Findings &findings);

} // namespace dsymkit::verify
