#include "strings/UnitStrings.h"

namespace dsymkit {

void UnitStrings::reset(size_t expected) {
  list.items.clear();
  keys.clear();
  byOffset.reset(expected);
  indexedUnit = nullptr;
}

void UnitStrings::expectIndexesOf(const Unit &unit) {
  indexedUnit = &unit;
  // Units may share one long table, so each pays for no more of it than its own size.
  byIndex.assign(std::min<size_t>(unit.sections->strOffsets.size() / 4, unit.size()), noString);
}

StringId UnitStrings::addMapped(StringRef text) {
  std::optional<std::string> mapped = prefixMap->mapText(text);
  return mapped ? addCopy(*mapped) : addView(text);
}

StringId UnitStrings::addUnknown(const Unit &unit, const AttributeSpec &spec, uint64_t number,
                                 const uint8_t *data) {
  Value value{&spec, number, data};
  if (isIndexed(unit, value))
    return byIndex[number] = addInput(unit.string(value));
  if (auto offset = unit.stringOffset(value))
    return addAt(unit.sections->str, *offset);
  return addInput(unit.string(value));
}

StringList UnitStrings::finish(KeyTable &table) {
  std::vector<Slot> slots = table.intern(keys);
  for (size_t id = 0; id < slots.size(); ++id)
    list.items[id].slot = slots[id];
  // A copy has no spare capacity, and leaves ours for the next unit.
  return {list.items, std::move(list.copies)};
}

} // namespace dsymkit
