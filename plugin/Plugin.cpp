// The plugin works at two moments, which LTO puts in different processes:
//
//   after optimization    record the settings                            this file
//   in code generation    split functions and index them as recorded     CodeGenHooks.cpp

#include "ir/Options.h"
#include "ir/Record.h"
#include "ir/Remarks.h"
#include "ir/Targets.h"

#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/TimeProfiler.h"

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
  if (phase != ThinOrFullLTOPhase::None)
    remarkOnModule(module, "with LTO, functions are split by the link, which must load the plugin");
  return recordSettings(module, *settings);
}

struct PreparePass : PassInfoMixin<PreparePass> {
  explicit PreparePass(ThinOrFullLTOPhase phase) : phase(phase) {}

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const {
    const TimeTraceScope trace(traceName);
    if (Error error = prepareModule(module, phase))
      reportError(module, std::move(error));
    return PreservedAnalyses::all();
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
