#pragma once

#include "core/FlowGraph.h"
#include "core/Settings.h"

namespace dsymkit::plugin {

/// What tells hot from cold in one function.
enum class Evidence : uint8_t { Static, Samples, ExactCounts };

/// For each block, why it is cold, or `Reason::None`. The entry is never cold. Takes linear time.
/// Unless the settings give a cold count, an exact count up to `rareCount` makes a block cold.
std::vector<Reason> findColdBlocks(const FlowGraph &graph, Evidence evidence,
                                   const Settings &settings, uint64_t rareCount = 0);

/// For each block, whether it runs only after an exception has landed.
std::vector<bool> findExceptionOnlyBlocks(const FlowGraph &graph);

} // namespace dsymkit::plugin
