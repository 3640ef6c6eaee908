#include "core/Layout.h"
#include "elf/AArch64.h"
#include "elf/MachineGraph.h"
#include "elf/PartSymbols.h"
#include "elf/Passes.h"
#include "ir/MissedHookWarning.h"
#include "ir/NameIndex.h"
#include "ir/Remarks.h"
#include "ir/SplitPolicy.h"

#include "llvm/CodeGen/BasicBlockSectionUtils.h"
#include "llvm/CodeGen/LazyMachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PseudoProbe.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Target/TargetMachine.h"

#include <map>
#include <mutex>

using namespace llvm;

namespace dsymkit::plugin {
namespace {

using Parts = std::map<PartId, PartSummary>;

/// LLVM's .debug_aranges, which rustc always asks for, misses the start of a function that has
/// parts. Readers trust a unit's list there, but without one they take the unit's own ranges.
void leaveOutAddressRanges() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (cl::Option *flag = cl::getRegisteredOptions().lookup("generate-arange-section"))
      flag->reset();
  });
}

/// A split function's exception table refers to its code, so lld's `--gc-sections` drops the
/// function only if the table has SHF_LINK_ORDER. LLVM sets that flag if GNU ld is known to be 2.36
/// or later.
void linkExceptionTablesToFunctions(const TargetMachine &machine) {
  auto &assembler = const_cast<MCAsmInfo &>(*machine.getMCAsmInfo());
  if (machine.Options.BinutilsVersion.first == 0 && assembler.useIntegratedAssembler())
    assembler.setBinutilsVersion({2, 36});
}

StringRef obstacleToSplitting(const MachineFunction &function) {
  const Function &source = function.getFunction();
  const MachineFrameInfo &frame = function.getFrameInfo();
  if (function.hasBBSections())
    return "one of clang's own flags has laid it out";
  if (source.hasSection())
    return "it has an explicit section";
  if (frame.hasStackMap() || frame.hasPatchPoint() || source.hasGC() || function.hasEHFunclets())
    return "its tables hold offsets from its start";
  if (source.getParent()->getNamedMetadata(PseudoProbeDescMetadataName))
    return "pseudo-probes cannot span sections";
  if (function.shouldSplitStack())
    return "the linker must find its split-stack prologue";
  if (source.hasMetadata(LLVMContext::MD_pcsections))
    return "a sanitizer's metadata describes it as one range";
  if (const StringRef obstacle = aarch64::obstacleToSplitting(function); !obstacle.empty())
    return obstacle;
  // LLVM also refuses what it has found cold, for which the policy has a better answer.
  if (source.getSectionPrefix() != "unlikely" &&
      !function.getSubtarget().getInstrInfo()->isFunctionSafeToSplit(function))
    return "the target cannot split it";
  return {};
}

/// Replaces the file's block IDs with block numbers, and warns of those that name no block.
Clusters resolveBlockIds(const MachineFunction &function, const Clusters &clusters) {
  DenseMap<uint64_t, unsigned> numberById;
  for (const MachineBasicBlock &block : function) {
    if (const std::optional<UniqueBBID> id = block.getBBID())
      numberById.try_emplace(id->BaseID, block.getNumber());
  }
  Clusters resolved(clusters.size());
  for (auto [ids, numbers] : zip_equal(clusters, resolved)) {
    for (unsigned id : ids) {
      if (auto found = numberById.find(id); found != numberById.end())
        numbers.push_back(found->second);
      else
        reportWarning(*function.getFunction().getParent(),
                      "the cluster file lists block " + Twine(id) + " of '" + function.getName() +
                          "', which has no such block; was the file made from another build?");
    }
  }
  return resolved;
}

/// Sums up the parts that leave the entry's, and remarks on the blocks that could not.
Parts summarize(const MachineFunction &function, const Layout &layout) {
  Parts parts;
  PartSummary held;
  for (auto [block, placement] : zip_equal(function, layout)) {
    const bool stays = placement.part == PartId();
    if (stays && is_contained({Reason::None, Reason::Listed}, placement.reason))
      continue;
    PartSummary &part = stays ? held : parts[placement.part];
    for (const MachineInstr &instruction : block) {
      if (!instruction.isMetaInstruction())
        part.addInstruction(instruction.getDebugLoc(), placement.reason);
    }
  }
  remarkOnMissedPart(
      function.getFunction(), held,
      "a jump table, a label's address, asm goto or a hot landing pad holds them, or "
      "on AArch64 a value in x16 or x17");
  return parts;
}

void dropSmallParts(const Function &function, unsigned minInstructions, Parts &parts,
                    Layout &layout) {
  std::erase_if(parts, [&](const auto &entry) {
    const PartSummary &part = entry.second;
    if (part.instructions >= std::max(minInstructions, 1U))
      return false;
    remarkOnMissedPart(function, part,
                       "a part of fewer than " + Twine(minInstructions) +
                           " does not pay for its unwind entry");
    return true;
  });
  for (Placement &placement : layout) {
    if (!parts.contains(placement.part))
      placement.part = {};
  }
}

/// For any part but the entry's.
MBBSectionID sectionOf(PartId part) {
  if (part.kind == PartId::Numbered)
    return part.number;
  return part.kind == PartId::Cold ? MBBSectionID::ColdSectionID : MBBSectionID::ExceptionSectionID;
}

void applyLayout(MachineFunction &function, const Layout &layout, const Parts &parts) {
  if (!aarch64::canDescribeFrame(function, layout))
    return remarkOnMissedFunction(function.getFunction(),
                                  "its parts' unwind entries would miss its late prologue");
  for (PartId part : make_first_range(parts)) {
    // In C, the symbol of `static int cold` in `foo` is `foo.cold`.
    const std::string name = partName(function, sectionOf(part));
    if (function.getFunction().getParent()->getNamedValue(name))
      return remarkOnMissedFunction(function.getFunction(), "the name " + name + " is taken");
  }
  // The entry's section needs a number that no cluster has. It appears in no name.
  unsigned entryNumber = 0;
  while (parts.contains({PartId::Numbered, entryNumber}))
    ++entryNumber;
  for (auto [block, placement] : zip_equal(function, layout))
    block.setSectionID(placement.part == PartId() ? entryNumber : sectionOf(placement.part));
  function.setBBSectionsType(BasicBlockSection::Preset);
  function.getFunction().addFnAttr(splitByPluginAttribute);

  aarch64::reorderAvoidingErratum(function, [&] {
    sortBasicBlocksAndUpdateBranches(function, [&](const auto &left, const auto &right) {
      return comesBefore(layout[left.getNumber()], layout[right.getNumber()]);
    });
  });
  for (const auto &[part, summary] : parts)
    remarkOnPart(function.getFunction(), partName(function, sectionOf(part)), summary);
}

void splitByClusters(MachineFunction &function, const Clusters &clusters) {
  function.RenumberBlocks();
  const Layout layout = layOutClusters(flowGraphOf(function, nullptr), findPinnedBlocks(function),
                                       resolveBlockIds(function, clusters));
  applyLayout(function, layout, summarize(function, layout));
}

class SplitFunctions : public MachineFunctionPass {
public:
  SplitFunctions(TargetMachine &machine, std::string sampleProfile)
      : MachineFunctionPass(id), machine(machine), sampleProfile(std::move(sampleProfile)) {}

  StringRef getPassName() const override { return "dsymkit: split functions"; }

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.addRequired<LazyMachineBlockFrequencyInfoPass>();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool doInitialization(Module &module) override {
    const TimeTraceScope trace(traceName);
    removeMissedHookWarning(module);
    policy.emplace(module, sampleProfile);
    requestNameIndex(module, policy->recorded());
    if (machine.getOptLevel() != CodeGenOptLevel::None &&
        policy->recorded().any([](const Settings &each) {
          return each.splitCold || each.splitExceptions || !each.clusterFile.empty();
        })) {
      leaveOutAddressRanges();
      linkExceptionTablesToFunctions(machine);
    }
    // Blocks get the IDs that cluster files use only in this mode. The pipeline is already built,
    // so turning it on adds none of LLVM's own passes.
    stockMode = machine.getBBSectionsType();
    if (stockMode == BasicBlockSection::None && !machine.Options.BBAddrMap &&
        policy->recorded().any([](const Settings &each) { return !each.clusterFile.empty(); }))
      machine.Options.BBSections = BasicBlockSection::List;
    return MachineFunctionPass::doInitialization(module);
  }

  bool doFinalization(Module &) override {
    machine.Options.BBSections = stockMode;
    return false;
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    const TimeTraceScope trace(traceName);
    const Function &source = function.getFunction();
    const Settings *settings = policy->settingsFor(source);
    if (!settings)
      return false;
    auto clusters = recordedClusters(source);
    if (!clusters) {
      reportError(*source.getParent(), clusters.takeError());
      return false;
    }
    if (clusters->empty() && !settings->splitCold && !settings->splitExceptions)
      return false;
    if (const StringRef obstacle = obstacleToSplitting(function); !obstacle.empty()) {
      remarkOnMissedFunction(source, obstacle);
      return false;
    }
    chooseBindingOfParts(function, *settings);
    if (clusters->empty())
      splitByEvidence(function, *settings);
    else
      splitByClusters(function, *clusters);
    return true;
  }

private:
  void splitByEvidence(MachineFunction &function, const Settings &settings) {
    Function &source = function.getFunction();
    const std::optional<Evidence> evidence = policy->evidenceFor(source);
    if (!evidence)
      return;
    if (settings.splitCold && policy->isAbsentFromProfile(source)) {
      source.setSectionPrefix("unlikely");
      return remarkOnMovedFunction(source, "the profile never mentions it");
    }

    function.RenumberBlocks();
    const FlowGraph graph =
        flowGraphOf(function, *evidence == Evidence::Static
                                  ? nullptr
                                  : &getAnalysis<LazyMachineBlockFrequencyInfoPass>().getBFI());
    const std::vector<Reason> reasons =
        findColdBlocks(graph, *evidence, settings, policy->rareCount());
    if (all_equal(reasons))
      return remarkOnMissedFunction(source, "none of it is cold");
    Layout layout = layOutColdBlocks(graph, findPinnedBlocks(function), reasons);
    Parts parts = summarize(function, layout);
    dropSmallParts(source, settings.minInstructions, parts, layout);
    if (!parts.empty())
      applyLayout(function, layout, parts);
  }

  static inline char id = 0;

  TargetMachine &machine;
  std::string sampleProfile;
  std::optional<SplitPolicy> policy;
  BasicBlockSection stockMode = BasicBlockSection::None;
};

} // namespace

Pass *createSplitFunctionsPass(TargetMachine &machine, std::string sampleProfile) {
  return new SplitFunctions(machine, std::move(sampleProfile));
}

} // namespace dsymkit::plugin
