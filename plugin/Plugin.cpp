// The plugin works at two moments, which LTO puts in different processes:
//
//   after optimization    record the settings                            this file
//   in code generation    split functions and index them as recorded     CodeGenHooks.cpp

#include "ir/MissedHookWarning.h"
#include "ir/Options.h"
#include "ir/Record.h"
#include "ir/Remarks.h"
#include "ir/Targets.h"

#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TimeProfiler.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

namespace dsymkit::plugin {
namespace {

Error prepareModule(Module &module, ThinOrFullLTOPhase phase) {
  auto settings = settingsOfThisProcess();
  if (!settings)
    return settings.takeError();
  const Triple &triple = module.getTargetTriple();
  if (!isSupported(triple)) {
    remarkOnModule(module, "nothing is split or indexed for " + triple.str());
    return Error::success();
  }
  if (Error error = recordSettings(module, *settings))
    return error;
  if (settings->splitCold || settings->splitExceptions || settings->index ||
      !settings->clusterFile.empty())
    addMissedHookWarning(module, /*isForLto=*/phase != ThinOrFullLTOPhase::None);
  return Error::success();
}

struct PreparePass : PassInfoMixin<PreparePass> {
  explicit PreparePass(ThinOrFullLTOPhase phase) : phase(phase) {}

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const {
    const TimeTraceScope trace(traceName);
    if (Error error = prepareModule(module, phase))
      reportError(module, std::move(error));
    // The one function that may be new has no callers, and changes no other.
    PreservedAnalyses preserved;
    preserved.preserve<FunctionAnalysisManagerModuleProxy>();
    preserved.preserveSet<AllAnalysesOn<Function>>();
    return preserved;
  }

  static bool isRequired() { return true; }

  ThinOrFullLTOPhase phase;
};

void registerCallbacks(PassBuilder &builder) {
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase phase) {
        if (phase != ThinOrFullLTOPhase::ThinLTOPostLink)
          passes.addPass(PreparePass(phase));
      });
}

} // namespace
} // namespace dsymkit::plugin

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "dsymkit", DSYMKIT_VERSION, dsymkit::plugin::registerCallbacks};
}
