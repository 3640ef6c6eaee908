// A unit's part of the sections that its values point into.
#pragma once

#include "dwarf/DieCursor.h"

namespace dsymkit::verify {

/// .debug_ranges, .debug_loc or their successors, as one unit sees them.
struct ListSection {
  const char *name = "";
  std::string_view bytes;
  uint64_t base = 0; // of the offset table in DWARF 5, of all lists before
};

class UnitTables {
public:
  UnitTables() = default;
  /// `root` is at the unit DIE. A split unit takes its addresses from its `skeleton`.
  UnitTables(const UnitSource &source, const DieCursor &root, const Image &program,
             const UnitTables *skeleton);

  /// These throw a Fault for an index or an offset that is out of range.
  uint64_t indexedAddress(uint64_t index) const;
  uint64_t addressOf(const Value &value) const;
  /// Null for a string in a shared file.
  const char *textOf(const Value &value) const;

  /// Whether a value is an offset in another section, which before DWARF 4 was a constant's form.
  bool isOffset(const Value &value) const;

  ByteOrder order = ByteOrder::Little;
  uint16_t version = 0;
  FormSizes sizes;
  bool isSplit = false;
  uint64_t baseAddress = 0;
  std::optional<uint64_t> lineTableOffset;
  ListSection ranges;
  ListSection locations;

private:
  std::string_view contributionAt(std::string_view section, uint64_t base) const;
  void locateStringOffsets(const UnitSource &source, std::optional<uint64_t> base);

  std::string_view strings;
  std::string_view lineStrings;
  std::string_view stringOffsets;
  std::string_view addresses;
  uint64_t splitRangesBase = 0;
};

} // namespace dsymkit::verify
