#include "dwarf/DieCursor.h"

namespace dsymkit::verify {

bool DieCursor::next() {
  // Every reader lets a unit end without the null entries that would close it.
  if (cursor.atEnd() || (depth == 0 && start != 0))
    return false;
  start = cursor.position();
  uint64_t code = cursor.leb();
  if (code == 0) {
    current = nullptr;
    if (depth == 0) // in place of the unit DIE
      return false;
    --depth;
    return true;
  }
  const AbbreviationTable &table = *source.abbreviations;
  current = table.find(code);
  if (!current)
    throw Fault(Check::UnitAbbrev, "abbreviation ", code, " is not defined",
                table.damage.empty() ? "" : ", and in .debug_abbrev ", table.damage);
  depth += current->hasChildren;

  if (storage.size() < current->attributes.size())
    storage.resize(current->attributes.size());
  Value *value = storage.data();
  for (const AttributeSpec &attribute : current->attributes) {
    value->attribute = attribute.name;
    value->form = attribute.form;
    if (attribute.size == AttributeSpec::variableSize)
      readValue(cursor, source.header.sizes, *value);
    else
      value->number = attribute.size == 0 ? attribute.constant : cursor.fixed(attribute.size);
    ++value;
  }
  return true;
}

} // namespace dsymkit::verify
