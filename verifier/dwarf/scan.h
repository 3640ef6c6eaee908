#pragma once

#include "dwarf/unit.h"
#include "dwarf/unit_source.h"

#include <unordered_map>

namespace dsymkit::verify {

/// Skeleton units by the id that they share with their split units.
using Skeletons = std::unordered_map<uint64_t, const Unit *>;

/// Reads one unit's DIEs. `program` is the linked file, also when the unit is from a .dwo.
Unit scanUnit(const UnitSource &source, const Image &program, const Skeletons &skeletons);

} // namespace dsymkit::verify
