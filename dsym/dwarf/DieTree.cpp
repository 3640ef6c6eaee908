#include "dwarf/DieTree.h"

namespace dsymkit {

DieTree::DieTree(const Unit &unit) {
  Cursor cursor = unit.cursorAt(unit.firstDie);
  DieIndex parent = noDie;
  do {
    InputOffset offset(cursor.offset());
    if (const Abbreviation *abbreviation = unit.readCode(cursor)) {
      nodes.emplace_back() = {offset, parent};
      abbreviation->skip(cursor);
      parent = abbreviation->hasChildren ? nodes.size() - 1 : parent;
    } else {
      parent = nodes[parent].parent;
    }
  } while (parent != noDie);
}

} // namespace dsymkit
