#include "macho/Candidates.h"

#include "core/Regions.h"
#include "ir/SplitPolicy.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

/// Whether the instruction would mean the same in another function's frame.
bool isMovable(const Instruction &instruction) {
  // Each function numbers the types that it catches in its own way. A cleanup is 0 in all of them.
  if (const auto *pad = dyn_cast<LandingPadInst>(&instruction))
    return pad->getNumClauses() == 0;
  if (instruction.isEHPad() || instruction.getType()->isTokenTy() ||
      isa<AllocaInst, CallBrInst, IndirectBrInst>(instruction))
    return false;
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return true;
  return !call->isMustTailCall() && !call->isInlineAsm() &&
         !is_contained({Intrinsic::returnaddress, Intrinsic::addressofreturnaddress,
                        Intrinsic::frameaddress, Intrinsic::sponentry, Intrinsic::eh_dwarf_cfa,
                        Intrinsic::eh_typeid_for, Intrinsic::eh_unwind_init,
                        Intrinsic::eh_return_i64, Intrinsic::eh_sjlj_setjmp, Intrinsic::stacksave,
                        Intrinsic::stackrestore, Intrinsic::vastart, Intrinsic::vaend,
                        Intrinsic::read_register, Intrinsic::write_register},
                       call->getIntrinsicID());
}

bool emitsCode(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return !isa<PHINode, UnreachableInst, LandingPadInst, ExtractValueInst, InsertValueInst>(
             instruction) &&
         !(intrinsic && intrinsic->isAssumeLikeIntrinsic());
}

void addBlock(PartSummary &summary, const BasicBlock &block, Reason reason) {
  for (const Instruction &instruction : make_filter_range(block, emitsCode))
    summary.addInstruction(instruction.getDebugLoc(), reason);
}

/// The blocks must be numbered in their layout order.
FlowGraph flowGraphOf(Function &function, Evidence evidence) {
  DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const BranchProbabilityInfo probabilities(function, loops, nullptr, &dominators);
  std::optional<BlockFrequencyInfo> profile;
  if (evidence != Evidence::Static)
    profile.emplace(function, probabilities, loops);

  FlowGraph graph(function.size());
  for (auto [block, node] : zip_equal(function, graph)) {
    node.isLandingPad = block.isEHPad();
    node.returns = isa<ReturnInst>(block.getTerminator());
    for (const Instruction &instruction : block) {
      if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        node.call = std::max(node.call, reasonForCalling(*call->getCalledFunction()));
    }
    for (auto [index, successor] : enumerate(successors(&block))) {
      if (successor->isEHPad())
        node.unwindsTo = successor->getNumber();
      else
        node.successors.push_back({successor->getNumber(),
                                   probabilities.getEdgeProbability(&block, index).getNumerator()});
    }
    if (profile) {
      node.frequency = profile->getBlockFreq(&block).getFrequency();
      node.count = profile->getBlockProfileCount(&block).value_or(0);
    }
  }
  return graph;
}

} // namespace

std::vector<Candidate> findCandidates(Function &function, Evidence evidence,
                                      const Settings &settings) {
  function.renumberBlocks();
  const FlowGraph graph = flowGraphOf(function, evidence);
  const std::vector<Reason> reasons = findColdBlocks(graph, evidence, settings);
  if (all_equal(reasons)) {
    remarkOnMissedFunction(function, "none of it is cold");
    return {};
  }

  std::vector<bool> movable;
  for (auto [block, reason] : zip_equal(function, reasons))
    movable.push_back(reason != Reason::None && !block.hasAddressTaken() &&
                      all_of(block, isMovable));

  auto unclaimed = to_vector(make_pointer_range(function));
  std::vector<Candidate> candidates;
  for (const Region &region : findRegions(graph, std::move(movable))) {
    Candidate &candidate = candidates.emplace_back();
    for (unsigned block : region) {
      candidate.blocks.push_back(std::exchange(unclaimed[block], nullptr));
      addBlock(candidate.summary, *candidate.blocks.back(), reasons[block]);
    }
  }

  PartSummary held;
  for (auto [block, reason] : zip_equal(unclaimed, reasons)) {
    if (block && reason != Reason::None)
      addBlock(held, *block, reason);
  }
  remarkOnMissedPart(function, held, "they need its frame or its exception table");
  return candidates;
}

} // namespace dsymkit::plugin
