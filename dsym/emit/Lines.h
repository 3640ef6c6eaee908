// A line program moves from row to row by differences, so the operations within one function are
// right at any address. Each live function's first row is encoded afresh, and the rest is copied.
#pragma once

#include "emit/UnitBuilder.h"

namespace dsymkit {

constexpr uint32_t noSequence = ~0U;

/// Writes the unit's line program to `out`. Returns where each of its code ranges' sequences
/// starts, if a DIE may ask. Otherwise ranges share sequences.
std::vector<uint32_t> writeLineProgram(UnitBuilder &builder, const CodeMap &code, Buffer &out);

/// For a linked source, where a linker discards a sequence whole or not at all. So the rows that
/// no function covers stay too, and so do the numbers of gcc's views.
void copyLiveSequences(UnitBuilder &builder, Buffer &out);

/// Puts the header in front of the program. It comes after the DIEs, as grafts may add files.
void writeLineTable(UnitBuilder &builder, const Buffer &program);

} // namespace dsymkit
