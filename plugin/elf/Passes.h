// On ELF a part is a basic-block section: it has a symbol and an unwind entry of its own, but
// shares its function's frame and registers. Three steps make one.

#pragma once

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Pass;
class TargetMachine;
} // namespace llvm

namespace dsymkit::plugin {

/// Assigns blocks to parts and reorders them.
llvm::Pass *createSplitFunctionsPass(llvm::TargetMachine &machine, std::string sampleProfile);

/// Once the code is final, mends both ends of each part and names it in the debug info.
llvm::Pass *createFinishPartsPass();

/// Makes the target's assembly printer place the parts and keep them apart.
void installPartPrinter(const llvm::TargetMachine &machine);

/// Marks the functions that the first step split. Those that LLVM split keep their code.
constexpr llvm::StringLiteral splitByPluginAttribute = "dsymkit-split";

} // namespace dsymkit::plugin
