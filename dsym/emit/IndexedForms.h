// DWARF 5 can name a string or an address by its index in a table. gcc does neither, and so the
// tools that read its programs often cannot: valgrind 3.19 stops at the first such string. A linked
// unit therefore gets only the tables that it came with.
#pragma once

#include "select/Pieces.h"

namespace dsymkit {

inline bool mayIndexStrings(const UnitGraph &unit) {
  return unit.input->encoding.version >= 5 &&
         (!unit.source->isLinked || unit.input->strOffsetsBase != 0);
}

inline bool mayIndexAddresses(const UnitGraph &unit) {
  return unit.input->encoding.version >= 5 && (!unit.source->isLinked || unit.input->addrBase != 0);
}

/// GNU addr2line drops a unit whose range list has an index, even if it reads the unit's others.
inline bool mayIndexAddressesIn(ListKind kind, const UnitGraph &unit) {
  return mayIndexAddresses(unit) && (kind == ListKind::Locations || !unit.source->isLinked);
}

} // namespace dsymkit
