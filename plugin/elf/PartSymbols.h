// A part's symbol is a function with a size, because Valgrind, libbacktrace, Rust's backtraces and
// lldb's breakpoints pass over any other kind.

#pragma once

#include "core/Settings.h"

namespace llvm {
class MachineBasicBlock;
class MachineFunction;
class MCStreamer;
struct MBBSectionID;
} // namespace llvm

namespace dsymkit::plugin {

/// The name that LLVM gives to a part, such as `foo.cold`.
std::string partName(const llvm::MachineFunction &function, llvm::MBBSectionID section);

/// Decides whether the function's parts can be exported along with it.
void chooseBindingOfParts(llvm::MachineFunction &function, const Settings &settings);

/// Call it on each part's first block, once the layout is final.
void prepareLabel(llvm::MachineBasicBlock &first);

/// Call it right after the label of the part's first block.
void emitPartSymbol(llvm::MCStreamer &streamer, const llvm::MachineBasicBlock &first);

} // namespace dsymkit::plugin
