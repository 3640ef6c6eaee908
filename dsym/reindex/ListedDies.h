#pragma once

#include "dwarf/Sections.h"

#include <vector>

namespace dsymkit {

/// By offset in a .debug_info of `infoSize` bytes, the DIEs that an old .debug_names or an old
/// __apple_names lists. A damaged table counts as far as it can be read.
std::vector<bool> findListedDies(Bytes debugNames, Bytes appleNames, size_t infoSize);

/// The offsets of the compile units that an old .debug_names lists, sorted.
std::vector<uint64_t> findListedUnits(Bytes debugNames);

} // namespace dsymkit
