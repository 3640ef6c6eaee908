#pragma once

#include "core/FlowGraph.h"

namespace dsymkit::plugin {

/// Blocks that control enters through the first one only, so that they can become a function.
using Region = std::vector<unsigned>;

/// Divides the reachable `movable` blocks, of which the entry is not one, into regions. A block and
/// its landing pad move together or not at all. Takes linear time.
std::vector<Region> findRegions(const FlowGraph &graph, std::vector<bool> movable);

} // namespace dsymkit::plugin
