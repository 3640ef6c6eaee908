#include "dwarf/DieTree.h"

namespace dsymkit {

void DieTree::scan(std::span<const Unit> units) {
  nodes.clear();
  if (units.empty())
    return;
  byOffset.reset(units.front().begin, units.back().end);
  for (const Unit &unit : units)
    scanUnit(unit);
}

void DieTree::scanUnit(const Unit &unit) {
  Cursor cursor = unit.cursorAt(unit.firstDie);
  DieIndex parent = noDie;
  do {
    InputOffset offset(cursor.offset());
    if (const Abbreviation *abbreviation = unit.readCode(cursor)) {
      DieIndex die = nodes.size();
      nodes.push_back({offset, parent, die + 1, abbreviation->number});
      byOffset.append(offset);
      abbreviation->skip(cursor);
      parent = abbreviation->hasChildren ? die : parent;
    } else {
      nodes[parent].end = nodes.size();
      parent = nodes[parent].parent;
    }
  } while (parent != noDie);

  while (!cursor.atEnd())
    if (cursor.u8() != 0)
      cursor.reject("data follows the unit's last DIE");
}

} // namespace dsymkit
