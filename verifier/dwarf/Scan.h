#pragma once

#include "dwarf/Unit.h"

#include <unordered_map>

namespace dsymkit::verify {

/// Skeleton units by the id that they share with their split units.
using Skeletons = std::unordered_map<uint64_t, const Unit *>;

/// Reads one unit's DIEs. `program` is the linked file, also when the unit is from a .dwo.
/// A unit that cannot be read comes back with a fault and no DIEs.
Unit scanUnit(UnitSource source, const Image &program, const Skeletons &skeletons);

} // namespace dsymkit::verify
