#pragma once

#include "dwarf/Lists.h"

#include <map>

namespace dsymkit {

/// What .debug_aranges has, by the offsets of the units.
using AddressRangeSets = std::map<uint64_t, std::vector<AddressRange>>;

AddressRangeSets readAddressRangeSets(const Section &section);

} // namespace dsymkit
