// Decodes accelerator tables, and reports every fault that shows without reading a DIE.
#pragma once

#include "index/Table.h"

namespace dsymkit::verify {

/// The indexes of a .debug_names section. One with an unusable header comes back empty and damaged.
std::vector<Table> decodeDebugNames(const TableInput &input, Findings &findings);

Table decodeAppleTable(TableKind kind, const TableInput &input, Findings &findings);

} // namespace dsymkit::verify
