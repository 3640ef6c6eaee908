#include "strings/UnitStrings.h"

namespace dsymkit {

void UnitStrings::reset(size_t expected) {
  list.items.clear();
  keys.clear();
  byOffset.reset(expected);
}

StringList UnitStrings::finish(KeyTable &table) {
  std::vector<Slot> slots = table.intern(keys);
  for (size_t id = 0; id < slots.size(); ++id)
    list.items[id].slot = slots[id];
  // A copy has no spare capacity, and leaves ours for the next unit.
  return {list.items, std::move(list.copies)};
}

} // namespace dsymkit
