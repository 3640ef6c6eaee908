// Units may share one line table, as they do when LTO goes through assembly. Each normally gets a
// copy with its own rows, which every reader accepts. But the table lists the files of all, so with
// many units the copies would grow as the square of their number. Then one table serves them all.
// In a linked source it does so for any number, since its readers took that already.
#pragma once

#include "emit/Excerpts.h"
#include "emit/OutputUnit.h"

namespace dsymkit {

/// Sets `lineTableOwner`, `codeOfSharedLines` and `copiesLineSequences` of the units.
void shareLineTables(std::span<OutputUnit> units, const Excerpts &excerpts);

} // namespace dsymkit
