// References between DIEs: where they lead, to what kind of DIE, and whether they end.
#pragma once

#include "contents/UnitContext.h"

namespace dsymkit::verify {

/// Checks a value of the current DIE that has a reference's form.
void checkReference(UnitContext &context, const Value &value);

/// The abbreviation of the DIE that starts at an offset in a readable unit, or null.
const DieAbbreviation *abbreviationAt(const Unit &unit, uint64_t offset);

/// Whether a DIE starts at an offset in .debug_info, or may, because its unit is unreadable.
bool mayBeDie(const Unit &from, uint64_t sectionOffset);

/// Reports each cycle once.
void checkCycles(std::span<const UnitFacts> units, Findings &findings);

} // namespace dsymkit::verify
