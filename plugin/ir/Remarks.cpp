#include "ir/Remarks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

constexpr const char *passName = "dsymkit";

using Argument = DiagnosticInfoOptimizationBase::Argument;

StringRef describe(Reason reason) {
  switch (reason) {
  case Reason::None:
    return "hot";
  case Reason::UnlikelyBranch:
    return "unlikely branch";
  case Reason::ColdCall:
    return "cold call";
  case Reason::NoReturn:
    return "does not return";
  case Reason::Throw:
    return "throws";
  case Reason::Exception:
    return "exception handling";
  case Reason::Profile:
    return "cold in the profile";
  case Reason::Listed:
    return "listed in the cluster file";
  case Reason::Unlisted:
    return "left out of the cluster file";
  }
  llvm_unreachable("every reason has a case");
}

/// Builds the remark only if someone listens.
template <class Remark>
void emit(const Function &function, StringRef name, const DILocation *location,
          function_ref<void(Remark &)> write) {
  LLVMContext &context = function.getContext();
  if (!context.getLLVMRemarkStreamer() &&
      !context.getDiagHandlerPtr()->isAnyRemarkEnabled(passName))
    return;
  const DiagnosticLocation where = location ? DiagnosticLocation(DebugLoc(location))
                                            : DiagnosticLocation(function.getSubprogram());
  Remark remark(passName, name, where, &function.getEntryBlock());
  write(remark);
  context.diagnose(remark);
}

void writeSummary(DiagnosticInfoOptimizationBase &remark, const PartSummary &part) {
  remark << Argument("Instructions", part.instructions)
         << (part.instructions == 1 ? " instruction (" : " instructions (")
         << Argument("Reason", join(map_range(part.reasons, describe), ", ")) << ")";
}

Argument nameOf(const Function &function) {
  return {"Function", GlobalValue::dropLLVMManglingEscape(function.getName())};
}

} // namespace

void PartSummary::addInstruction(const DILocation *instructionLocation, Reason reason) {
  ++instructions;
  if (!is_contained(reasons, reason))
    reasons.push_back(reason);
  if (location || !instructionLocation)
    return;
  while (instructionLocation->getInlinedAt())
    instructionLocation = instructionLocation->getInlinedAt();
  if (instructionLocation->getLine() != 0)
    location = instructionLocation;
}

void remarkOnPart(const Function &function, const Twine &name, const PartSummary &part) {
  emit<OptimizationRemark>(function, "Part", part.location, [&](auto &remark) {
    remark << "split off " << Argument("Part", GlobalValue::dropLLVMManglingEscape(name.str()))
           << ": ";
    writeSummary(remark, part);
  });
}

void remarkOnMissedPart(const Function &function, const PartSummary &part, const Twine &cause) {
  if (part.instructions == 0)
    return;
  emit<OptimizationRemarkMissed>(function, "KeptPart", part.location, [&](auto &remark) {
    remark << nameOf(function) << " keeps ";
    writeSummary(remark, part);
    remark << ": " << Argument("Cause", cause.str());
  });
}

void remarkOnMovedFunction(const Function &function, const Twine &cause) {
  emit<OptimizationRemark>(function, "Moved", nullptr, [&](auto &remark) {
    remark << "moved all of " << nameOf(function)
           << " to the cold code: " << Argument("Cause", cause.str());
  });
}

void remarkOnMissedFunction(const Function &function, const Twine &cause) {
  emit<OptimizationRemarkMissed>(function, "NotSplit", nullptr, [&](auto &remark) {
    remark << nameOf(function) << " is not split: " << Argument("Cause", cause.str());
  });
}

void remarkOnModule(const Module &module, const Twine &message) {
  // A remark must belong to a function.
  auto first = find_if(module, [](const Function &function) { return !function.isDeclaration(); });
  if (first != module.end())
    emit<OptimizationRemarkMissed>(*first, "Module", nullptr,
                                   [&](auto &remark) { remark << message.str(); });
}

void reportWarning(const Module &module, const Twine &message) {
  module.getContext().diagnose(DiagnosticInfoGeneric("dsymkit: " + message, DS_Warning));
}

void reportError(const Module &module, Error error) {
  module.getContext().emitError("dsymkit: " + toString(std::move(error)));
}

} // namespace dsymkit::plugin
