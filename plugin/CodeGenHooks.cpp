// Adds the plugin's passes to code generation. The hook is registered when the library is loaded,
// so it also fires in a linker's LTO back end.

#include "elf/Passes.h"
#include "ir/Targets.h"
#include "macho/OutlineRegions.h"

#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

std::string sampleProfileOf(const TargetMachine &machine) {
  const std::optional<PGOOptions> &options = machine.getPGOOption();
  return options && options->Action == PGOOptions::SampleUse ? options->ProfileFile : "";
}

void insertAfter(TargetPassConfig &config, StringRef anchorName, Pass *pass) {
  const PassInfo *anchor = PassRegistry::getPassRegistry()->getPassInfo(anchorName);
  if (!anchor)
    reportFatalUsageError("dsymkit: this LLVM has no pass '" + anchorName + "' to run after");
  config.insertPass(anchor->getTypeInfo(), pass);
}

void addPasses(TargetMachine &machine, PassManagerBase &passes, TargetPassConfig *config) {
  const Triple &triple = machine.getTargetTriple();
  if (!isSupported(triple))
    return;
  if (triple.isOSBinFormatMachO()) {
    passes.add(createOutlineRegionsPass(sampleProfileOf(machine)));
    return;
  }
  // On each target, the first pass that always runs after LLVM's own splitters and its outliner. It
  // comes before branch relaxation and the repair of unwind information, which must see the parts.
  insertAfter(*config, triple.isAArch64() ? "aarch64-sls-hardening" : "x86-seses",
              createSplitFunctionsPass(machine, sampleProfileOf(machine)));
  insertAfter(*config, "unpack-mi-bundles", createFinishPartsPass());
  installPartPrinter(machine);
}

const RegisterTargetPassConfigCallback hook(addPasses);

} // namespace
} // namespace dsymkit::plugin
