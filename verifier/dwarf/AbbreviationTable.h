// One table of .debug_abbrev, decoded once for all the units that share it.
#pragma once

#include "support/Cursor.h"

#include <span>
#include <string>
#include <vector>

namespace dsymkit::verify {

struct AttributeSpec {
  static constexpr uint8_t variableSize = UINT8_MAX;

  uint16_t name = 0;
  uint16_t form = 0;
  uint8_t size = variableSize;
  uint64_t constant = 0; // the value of a form that takes no bytes
};

struct DieAbbreviation {
  uint64_t code = 0;
  std::span<const AttributeSpec> attributes;
  uint16_t tag = 0;
  /// The attribute that gives the DIE's linkage name, or its origin. Zero if there is none.
  uint16_t linkageAttribute = 0;
  uint16_t originAttribute = 0;
  bool hasChildren = false;
  bool hasName = false;
  bool hasAddress = false;
  bool hasSourceDetail = false;
  bool mayBeDeclaration = false;
};

class AbbreviationTable {
public:
  /// Keeps the abbreviations that come before any damage.
  void decode(std::string_view section, uint64_t offset, FormSizes sizes);

  const DieAbbreviation *find(uint64_t code) const {
    // Producers count from one.
    if (code - 1 < abbreviations.size() && abbreviations[code - 1].code == code)
      return &abbreviations[code - 1];
    return search(code);
  }

  /// Why the table ends early. Empty if it is whole.
  std::string damage;
  /// A code that is defined twice, or zero.
  uint64_t repeatedCode = 0;

private:
  const DieAbbreviation *search(uint64_t code) const;

  std::vector<DieAbbreviation> abbreviations; // by code
  std::vector<AttributeSpec> attributes;
};

} // namespace dsymkit::verify
