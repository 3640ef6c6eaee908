// Turns the pieces whose slots are in doubt into a graph, has its colours refined (see Colours.h),
// and gives each new colour a slot of its own. The types of one name then have one slot for each
// variant.
#pragma once

#include "select/Conflicts.h"

namespace dsymkit {

/// Also frees the units' references, which nothing needs afterwards.
void separateVariants(const Workers &workers, std::span<const Doubt> doubts, LinkGraph &link);

} // namespace dsymkit
