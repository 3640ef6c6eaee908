// The functions of all units, against each other and against the symbol table.
#pragma once

#include "contents/UnitContext.h"

namespace dsymkit::verify {

void checkOverlaps(std::span<const UnitFacts> units, Findings &findings);

/// `functionCode` is that of all units.
void checkSymbols(std::span<const UnitFacts> units, const CodeMap &code,
                  const AddressSet &functionCode, Findings &findings);

} // namespace dsymkit::verify
