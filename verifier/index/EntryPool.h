#pragma once

#include "index/Abbreviations.h"

namespace dsymkit::verify {

struct EntryPool {
  std::string_view bytes; // the section, up to the end of this index
  ByteOrder order;
  uint64_t start;
  std::vector<uint64_t> listOffsets; // for each name, from `start`
};

/// Fills `table.entries` in the order of the pool, with those that no name leads to.
void decodeEntries(const EntryPool &pool, const Abbreviations &abbreviations, Table &table,
                   Findings &findings);

/// Turns each parent's offset into a position in `table.entries`. Afterwards there is no cycle.
void linkParents(const EntryPool &pool, Table &table, Findings &findings);

} // namespace dsymkit::verify
