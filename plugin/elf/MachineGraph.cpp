#include "elf/MachineGraph.h"

#include "elf/AArch64.h"
#include "ir/SplitPolicy.h"

#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

/// The edges of an unannotated switch weigh as much as they have cases, which is no evidence.
bool hasTellingWeights(const MachineBasicBlock &block) {
  const BasicBlock *source = block.getBasicBlock();
  const auto *choice = source ? dyn_cast_or_null<SwitchInst>(source->getTerminator()) : nullptr;
  return !choice || hasBranchWeightMD(*choice);
}

Reason reasonForCalls(const MachineBasicBlock &block) {
  Reason strongest = Reason::None;
  for (const MachineInstr &instruction : block.instrs()) {
    if (!instruction.isCall())
      continue;
    for (const MachineOperand &operand : instruction.operands()) {
      if (const auto *callee =
              operand.isGlobal() ? dyn_cast<Function>(operand.getGlobal()) : nullptr)
        strongest = std::max(strongest, reasonForCalling(*callee));
    }
  }
  return strongest;
}

} // namespace

FlowGraph flowGraphOf(const MachineFunction &function, const MachineBlockFrequencyInfo *profile) {
  FlowGraph graph(function.size());
  for (auto [block, node] : zip_equal(function, graph)) {
    node.isLandingPad = block.isEHPad();
    node.returns = block.isReturnBlock();
    node.call = reasonForCalls(block);
    const bool weighted = hasTellingWeights(block);
    for (auto edge = block.succ_begin(); edge != block.succ_end(); ++edge) {
      if (!(*edge)->isEHPad())
        node.successors.push_back({static_cast<unsigned>((*edge)->getNumber()),
                                   weighted ? block.getSuccProbability(edge).getNumerator() : 1});
    }
    if (profile) {
      node.frequency = profile->getBlockFreq(&block).getFrequency();
      node.count = profile->getBlockProfileCount(&block).value_or(0);
    }
  }
  return graph;
}

// The target's `isMBBSafeToSplitToCold` would search every jump table for each block.
std::vector<bool> findPinnedBlocks(const MachineFunction &function) {
  const MachineJumpTableInfo *tables =
      function.getTarget().getTargetTriple().isAArch64() ? function.getJumpTableInfo() : nullptr;
  auto pins = [&](const MachineInstr &instruction) {
    return instruction.getOpcode() == TargetOpcode::INLINEASM_BR ||
           (tables && any_of(instruction.operands(), std::mem_fn(&MachineOperand::isJTI)));
  };
  std::vector<bool> pinned;
  for (const MachineBasicBlock &block : function)
    pinned.push_back(block.hasAddressTaken() || block.isInlineAsmBrIndirectTarget() ||
                     any_of(block, pins));
  if (tables) {
    for (const MachineJumpTableEntry &table : tables->getJumpTables()) {
      for (const MachineBasicBlock *target : table.MBBs)
        pinned[target->getNumber()] = true;
    }
  }
  aarch64::pinBlocksAroundVeneerRegisters(function, pinned);
  return pinned;
}

} // namespace dsymkit::plugin
