// The abbreviation table of a .debug_names index, which gives each kind of entry its layout.
#pragma once

#include "index/Table.h"

#include <unordered_map>

namespace dsymkit::verify {

struct Abbreviation {
  struct Field {
    static constexpr uint8_t leb = UINT8_MAX;
    uint64_t attribute;
    uint8_t size; // or leb. Never zero, so decoding costs no more than the bytes it reads
  };
  std::vector<Field> fields;
  uint16_t tag = 0;
  ParentKind parentKind = ParentKind::Absent;
  bool hasDie = false;
  bool isDecodable = true; // false if a form's size is unknown
};

using Abbreviations = std::unordered_map<uint64_t, Abbreviation>;

/// `cursor` spans the abbreviation table. Returns nothing if the table is cut short.
std::optional<Abbreviations> decodeAbbreviations(Cursor cursor, const Table &table,
                                                 Findings &findings);

} // namespace dsymkit::verify
