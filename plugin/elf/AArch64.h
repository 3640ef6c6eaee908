// What it takes to split safely on AArch64. For another target, each of these does nothing.

#pragma once

#include "core/Layout.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <vector>

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace dsymkit::plugin::aarch64 {

/// Why the function must stay whole, or nothing.
llvm::StringRef obstacleToSplitting(const llvm::MachineFunction &function);

/// Pins both ends of each edge that a linker's veneer would damage.
void pinBlocksAroundVeneerRegisters(const llvm::MachineFunction &function,
                                    std::vector<bool> &pinned);

/// Whether LLVM can write right unwind entries for the blocks in this order, once each has its
/// part.
bool canDescribeFrame(const llvm::MachineFunction &function, const Layout &layout);

/// Calls `reorder`, and then keeps the workaround for the Cortex-A53's erratum 835769 in force.
void reorderAvoidingErratum(llvm::MachineFunction &function, llvm::function_ref<void()> reorder);

/// Gives the unwind entry of each part the flags that the prologue sets.
void copyUnwindFlags(llvm::MachineFunction &function);

} // namespace dsymkit::plugin::aarch64
