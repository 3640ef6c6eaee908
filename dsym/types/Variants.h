// Turns the pieces whose slots a mismatch affects into a graph, has its colours refined (see
// Colours.h), and gives each new colour a slot of its own. The types of one name then have one slot
// for each variant.
#pragma once

#include "types/Mismatches.h"

namespace dsymkit {

/// Also frees the units' references, which nothing needs afterwards.
void separateVariants(const Workers &workers, std::span<const Mismatch> mismatches,
                      LinkGraph &link);

} // namespace dsymkit
