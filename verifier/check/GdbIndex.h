// Compares .gdb_index with the units, their addresses and their names.
#pragma once

#include "contents/AddressMap.h"
#include "index/GdbIndex.h"

namespace dsymkit::verify {

/// The addresses are checked only if there are `owners`.
void checkGdbIndex(const GdbIndex &index, const Image &program, const DebugInfo &debugInfo,
                   const CodeOwners *owners, Findings &findings);

} // namespace dsymkit::verify
