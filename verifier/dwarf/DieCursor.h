// Steps through a unit's DIEs, and gives each one's values as they are stored.
//
// libdwarf allocates for each attribute, and dwarf_siblingof_c reads a DIE's whole subtree again.
// So it is asked only for the DIEs that the checks name, and this does the walking.
#pragma once

#include "dwarf/UnitSource.h"
#include "dwarf/Value.h"

namespace dsymkit::verify {

class DieCursor {
public:
  explicit DieCursor(const UnitSource &source)
      : source(source), cursor(source.bytes, source.order, source.header.size) {}

  /// Moves to the next DIE, or to the null entry that ends a list of children. False once the unit
  /// DIE has ended, or the unit. Throws InputError.
  bool next();

  /// Where the current entry starts and ends, from the start of the unit.
  uint32_t offset() const { return start; }
  uint32_t endOffset() const { return cursor.position(); }
  /// Null for a null entry.
  const DieAbbreviation *abbreviation() const { return current; }
  std::span<const Value> values() const { return {storage.data(), current->attributes.size()}; }

  const Value *find(uint16_t attribute) const {
    for (const Value &value : values())
      if (value.attribute == attribute)
        return &value;
    return nullptr;
  }

  /// Whether the DIE has an attribute whose value is not 0. A flag may be present and false.
  bool isSet(uint16_t attribute) const {
    const Value *value = find(attribute);
    FormClass kind = value ? classOf(value->form) : FormClass::Unknown;
    bool isNumber = kind == FormClass::Flag || kind == FormClass::Constant;
    return value && (!isNumber || value->number != 0);
  }

private:
  const UnitSource &source;
  Cursor cursor;
  uint32_t start = 0;
  uint32_t depth = 0;
  const DieAbbreviation *current = nullptr;
  std::vector<Value> storage;
};

} // namespace dsymkit::verify
