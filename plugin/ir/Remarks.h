// Everything that the plugin says: remarks, warnings, errors and time-trace events.

#pragma once

#include "core/FlowGraph.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace llvm {
class DILocation;
class Function;
class Module;
} // namespace llvm

namespace dsymkit::plugin {

/// All the plugin's work appears under this name in `-ftime-trace` and lld's `--time-trace`.
constexpr llvm::StringLiteral traceName = "Dsymkit";

/// A part, made or only considered, summed up block by block.
struct PartSummary {
  unsigned instructions = 0;
  const llvm::DILocation *location = nullptr; ///< The first line, in the function's own body.
  llvm::SmallVector<Reason, 4> reasons;

  void addInstruction(const llvm::DILocation *instructionLocation, Reason reason);
};

void remarkOnPart(const llvm::Function &function, const llvm::Twine &name, const PartSummary &part);
void remarkOnMissedPart(const llvm::Function &function, const PartSummary &part,
                        const llvm::Twine &cause);
void remarkOnMovedFunction(const llvm::Function &function, const llvm::Twine &cause);
void remarkOnMissedFunction(const llvm::Function &function, const llvm::Twine &cause);

/// A missed remark about the whole file.
void remarkOnModule(const llvm::Module &module, const llvm::Twine &message);

void reportWarning(const llvm::Module &module, const llvm::Twine &message);
void reportError(const llvm::Module &module, llvm::Error error);

} // namespace dsymkit::plugin
