// Marking finds the nodes that live code and data can reach. A scope is live only as far as its
// children need it. Any other child of a scope is live as a whole, with all its members, or not at
// all.
#pragma once

#include "live/Outline.h"

namespace dsymkit {

/// Runs `work(unit)` for each number below `count`, in any order and perhaps at once.
using ForEach = llvm::function_ref<void(size_t count, llvm::function_ref<void(size_t)> work)>;

/// Sets the marks of a source's outlines, and each unit's live code. Nothing is live in an object
/// whose addresses are all dead, and everything in a module or a type unit. In a linked source, so
/// is all that has no address. Each `shardSize` bytes of a unit's DIEs are one task.
void markLiveNodes(std::span<Outline> outlines, uint64_t shardSize, ForEach forEach);

} // namespace dsymkit
