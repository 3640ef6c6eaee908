// Units may share one line table, as they do when LTO goes through assembly. Each normally gets a
// copy with its own rows, which every reader accepts. But the table lists the files of all, so with
// many units the copies would grow as the square of their number. Then one table serves them all.
#pragma once

#include "emit/Excerpts.h"
#include "emit/OutputUnit.h"

namespace dsymkit {

/// Sets `lineTableOwner` and `codeOfSharedLines` of the units that are to share a table.
void shareLineTables(std::span<OutputUnit> units, const Excerpts &excerpts);

} // namespace dsymkit
