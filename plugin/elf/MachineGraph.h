// Reads machine code for the analyses in core/. Blocks must be numbered in their layout order.

#pragma once

#include "core/FlowGraph.h"

namespace llvm {
class MachineBlockFrequencyInfo;
class MachineFunction;
} // namespace llvm

namespace dsymkit::plugin {

/// `profile` may be null.
FlowGraph flowGraphOf(const llvm::MachineFunction &function,
                      const llvm::MachineBlockFrequencyInfo *profile);

/// The blocks whose distance from others may be fixed at assembly time: the ends of `asm goto`,
/// labels used as values, and the ends of AArch64's compressed jump tables.
std::vector<bool> findPinnedBlocks(const llvm::MachineFunction &function);

} // namespace dsymkit::plugin
