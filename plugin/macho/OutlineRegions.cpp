#include "macho/OutlineRegions.h"

#include "ir/MissedHookWarning.h"
#include "ir/SplitPolicy.h"
#include "macho/Candidates.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

/// Each extraction visits all the function's stack slots and all uses of the region's inputs, so
/// without a limit the cost would be quadratic. The largest regions go first.
constexpr size_t mostPartsPerFunction = 64;

StringRef obstacleToOutlining(const Function &function) {
  if (function.hasSection())
    return "it has an explicit section";
  if (function.callsFunctionThatReturnsTwice())
    return "it calls setjmp or the like, which must keep its frame";
  if (function.hasFnAttribute(Attribute::Naked) || function.hasGC() ||
      function.getCallingConv() == CallingConv::SwiftTail)
    return "its frame has a fixed form";
  // A part inherits these attributes, and would clear the registers again.
  for (StringRef state : {"aarch64_new_za", "aarch64_new_zt0", "aarch64_pstate_sm_body"}) {
    if (function.hasFnAttribute(state))
      return "its prologue sets up SME state";
  }
  return {};
}

/// Code generation deletes a `resume` that no landing pad of its own function leads to, and
/// outlining parts the two. So make each one now the call that it would have become.
void lowerResumes(Function &function) {
  for (BasicBlock &block : function) {
    auto *resume = dyn_cast<ResumeInst>(block.getTerminator());
    if (!resume)
      continue;
    IRBuilder<> builder(resume);
    const FunctionCallee unwind = function.getParent()->getOrInsertFunction(
        "_Unwind_Resume", builder.getVoidTy(), builder.getPtrTy());
    builder.CreateCall(unwind, builder.CreateExtractValue(resume->getValue(), 0))
        ->setDoesNotReturn();
    builder.CreateUnreachable();
    resume->eraseFromParent();
  }
}

/// Names the part's subprogram after the source function, and gives its prologue a line.
void describePart(Function &part, StringRef suffix, const DILocation *location) {
  DISubprogram *subprogram = part.getSubprogram();
  if (!subprogram)
    return;
  auto &call = cast<CallInst>(*part.user_back());
  DISubprogram *parent = call.getFunction()->getSubprogram();
  LLVMContext &context = part.getContext();
  constexpr unsigned nameOperand = 2; // The name has no setter.
  subprogram->replaceOperandWith(nameOperand,
                                 MDString::get(context, (parent->getName() + suffix).str()));
  subprogram->replaceLinkageName(
      MDString::get(context, GlobalValue::dropLLVMManglingEscape(part.getName())));
  if (!location || location->getFile() != subprogram->getFile())
    location = DILocation::get(context, parent->getScopeLine(), 0, parent);
  subprogram->setScopeLine(location->getLine());
  // The part keeps its own inlined frames, so a backtrace should not show them at the call too.
  call.setDebugLoc(location);
}

class Outliner {
public:
  Outliner(Function &function, const Settings &settings) : function(function), settings(settings) {}

  void consider(const Candidate &candidate) {
    if (parts == mostPartsPerFunction)
      return keep(candidate, "it already has " + Twine(parts) + " parts");
    CodeExtractor extractor(candidate.blocks);
    if (!extractor.isEligible())
      return keep(candidate, "they cannot form a function");
    SetVector<Value *> inputs;
    SetVector<Value *> outputs;
    extractor.findInputsOutputs(inputs, outputs, /*Allocas=*/{});
    // An input costs a move; an output an address, a store and a load.
    const size_t least = settings.minInstructions + inputs.size() + 3 * outputs.size();
    if (candidate.summary.instructions < std::max<size_t>(least, 1))
      return keep(candidate, "a part of fewer than " + Twine(least) + " does not pay for its call");

    if (parts++ == 0) {
      lowerResumes(function);
      cache.emplace(function);
    }
    finish(*extractor.extractCodeRegion(*cache), candidate.summary);
  }

private:
  void keep(const Candidate &candidate, const Twine &cause) const {
    remarkOnMissedPart(function, candidate.summary, cause);
  }

  void finish(Function &part, const PartSummary &summary) {
    const std::string suffix = nextSuffix();
    part.removeFromParent(); // To the end of the object, away from the hot code.
    part.setName(function.getName() + suffix);
    function.getParent()->getFunctionList().push_back(&part);
    part.removeFnAttr(Attribute::Hot);
    part.removeFnAttr(Attribute::AlwaysInline);
    // A profiler's hooks are for the calls that the source makes.
    part.removeFnAttr("instrument-function-entry-inlined");
    part.removeFnAttr("instrument-function-exit-inlined");
    for (auto kind : {Attribute::Cold, Attribute::NoInline, Attribute::OptimizeForSize})
      part.addFnAttr(kind);
    describePart(part, suffix, summary.location);
    remarkOnPart(function, part.getName(), summary);
  }

  /// LLVM's own hot/cold splitting may have taken some numbers.
  std::string nextSuffix() {
    std::string suffix;
    do
      suffix = ".cold." + std::to_string(++lastNumber);
    while (function.getParent()->getNamedValue((function.getName() + suffix).str()));
    return suffix;
  }

  Function &function;
  const Settings &settings;
  std::optional<CodeExtractorAnalysisCache> cache;
  size_t parts = 0;
  unsigned lastNumber = 0;
};

void outlineColdRegions(Function &function, const SplitPolicy &policy) {
  const Settings *settings = policy.settingsFor(function);
  if (!settings || (!settings->splitCold && !settings->splitExceptions))
    return;
  if (const StringRef obstacle = obstacleToOutlining(function); !obstacle.empty())
    return remarkOnMissedFunction(function, obstacle);
  const std::optional<Evidence> evidence = policy.evidenceFor(function);
  if (!evidence)
    return;
  if (policy.isAbsentFromProfile(function))
    return remarkOnMissedFunction(function, "the profile never mentions it");

  std::vector<Candidate> candidates = findCandidates(function, *evidence, *settings);
  std::ranges::sort(candidates, {}, [](const Candidate &each) {
    return std::pair(-int64_t{each.summary.instructions}, each.blocks.front()->getNumber());
  });
  Outliner outliner(function, *settings);
  for (const Candidate &candidate : candidates)
    outliner.consider(candidate);
}

class OutlineRegions : public ModulePass {
public:
  explicit OutlineRegions(std::string sampleProfile)
      : ModulePass(id), sampleProfile(std::move(sampleProfile)) {}

  StringRef getPassName() const override { return "dsymkit: outline cold regions"; }

  bool runOnModule(Module &module) override {
    const TimeTraceScope trace(traceName);
    removeMissedHookWarning(module);
    const SplitPolicy policy(module, sampleProfile);
    if (policy.recorded().any([](const Settings &each) { return !each.clusterFile.empty(); }))
      reportWarning(module, "the cluster file is ignored: Mach-O has no basic-block sections");
    // A copy of the list, which grows by the parts.
    for (Function *function : to_vector(make_pointer_range(module))) {
      if (!function->isDeclarationForLinker())
        outlineColdRegions(*function, policy);
    }
    return true;
  }

private:
  static inline char id = 0;

  std::string sampleProfile;
};

} // namespace

Pass *createOutlineRegionsPass(std::string sampleProfile) {
  return new OutlineRegions(std::move(sampleProfile));
}

} // namespace dsymkit::plugin
