// A line program moves from row to row by differences, so the operations within one function are
// right at any address. Each live function's first row is encoded afresh, and the rest is copied.
#pragma once

#include "dwarf/LineTable.h"
#include "emit/ShardBuilder.h"

namespace dsymkit {

constexpr uint32_t noSequence = ~0U;

/// Writes the rows for `code` to `out`. If a DIE `mayNameSequence`, returns where each range's
/// sequence starts. Otherwise ranges share sequences.
std::vector<uint32_t> writeLineProgram(ShardBuilder &builder, LineHeader &header,
                                       const CodeMap &code, bool mayNameSequence, Buffer &out);

/// For a linked source, where a linker discards a sequence whole or not at all. So the rows that
/// no function covers stay too, and so do the numbers of gcc's views.
void copyLiveSequences(ShardBuilder &builder, LineHeader &header, Buffer &out);

} // namespace dsymkit
