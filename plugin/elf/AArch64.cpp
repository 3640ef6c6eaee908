#include "elf/AArch64.h"

#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

#include <map>

using namespace llvm;

namespace dsymkit::plugin::aarch64 {
namespace {

bool isAArch64(const MachineFunction &function) {
  return function.getTarget().getTargetTriple().isAArch64();
}

/// A linker may overwrite x16 and x17 in the veneer that it adds to a branch between sections.
std::array<MCRegister, 2> veneerRegisters(const MachineFunction &function) {
  const TargetRegisterInfo &info = *function.getSubtarget().getRegisterInfo();
  return {*info.getLLVMRegNum(16, /*isEH=*/false), *info.getLLVMRegNum(17, /*isEH=*/false)};
}

bool describesPrologue(const MachineBasicBlock &block) {
  return any_of(block, [](const MachineInstr &instruction) {
    return instruction.isCFIInstruction() && instruction.getFlag(MachineInstr::FrameSetup);
  });
}

/// The blocks that can be entered before `prologueEnd` has run, by number.
std::vector<bool> findFramelessBlocks(const MachineFunction &function,
                                      const MachineBasicBlock &prologueEnd) {
  std::vector<bool> frameless(function.size());
  SmallVector<const MachineBasicBlock *> worklist{&function.front()};
  while (!worklist.empty()) {
    const MachineBasicBlock *block = worklist.pop_back_val();
    if (!frameless[block->getNumber()] && block != &prologueEnd)
      append_range(worklist, block->successors());
    frameless[block->getNumber()] = true;
  }
  return frameless;
}

} // namespace

StringRef obstacleToSplitting(const MachineFunction &function) {
  if (!isAArch64(function))
    return {};
  if (any_of(veneerRegisters(function),
             [&](MCRegister each) { return function.getRegInfo().isReserved(each); }))
    return "x16 or x17 is reserved, as for speculative load hardening, and a branch between "
           "sections may overwrite it";
  if (function.getFunction().hasFnAttribute("branch-protection-pauth-lr"))
    return "its return address is signed with an address that a part's unwind entry cannot name";
  if (function.getSubtarget().checkFeatures("+execute-only"))
    return "it is execute-only, and its parts would be readable";
  return {};
}

// Where x16 is live, LLVM does not leave a far branch to the linker. It jumps through a register,
// to a block that has no `bti j` and with no barrier against speculation. Or it pushes x16 without
// telling the unwinder.
void pinBlocksAroundVeneerRegisters(const MachineFunction &function, std::vector<bool> &pinned) {
  if (!isAArch64(function))
    return;
  const std::array<MCRegister, 2> registers = veneerRegisters(function);
  LiveRegUnits live(*function.getSubtarget().getRegisterInfo());
  for (const MachineBasicBlock &block : function) {
    live.clear();
    live.addLiveIns(block);
    if (all_of(registers, [&](MCRegister each) { return live.available(each); }))
      continue;
    pinned[block.getNumber()] = true;
    for (const MachineBasicBlock *predecessor : block.predecessors())
      pinned[predecessor->getNumber()] = true;
  }
}

// Shrink-wrapping moves the prologue out of the entry block. LLVM later repeats its unwind
// directives in the blocks that need them, but only in those that come after it. And unless the
// tables are asynchronous, it goes by each part's first block, which may not have the frame that
// others have.
bool canDescribeFrame(const MachineFunction &function, const Layout &layout) {
  if (!isAArch64(function))
    return true;
  const MachineBasicBlock *prologueEnd = nullptr;
  auto placementOf = [&](const MachineBasicBlock *block) { return layout[block->getNumber()]; };
  for (const MachineBasicBlock &block : make_filter_range(function, describesPrologue)) {
    if (prologueEnd && (placementOf(prologueEnd).part != placementOf(&block).part ||
                        comesBefore(placementOf(&block), placementOf(prologueEnd))))
      return false;
    prologueEnd = &block;
  }
  if (!prologueEnd)
    return true;

  const Placement prologue = placementOf(prologueEnd);
  const std::vector<bool> frameless = findFramelessBlocks(function, *prologueEnd);
  const bool describesEachBlock = function.getSubtarget().getFrameLowering()->enableFullCFIFixup(
      const_cast<MachineFunction &>(function));
  std::map<PartId, size_t> firstBlocks;
  for (auto [block, placement] : enumerate(layout)) {
    size_t &first = firstBlocks.try_emplace(placement.part, block).first->second;
    if (comesBefore(placement, layout[first]))
      first = block;
  }
  return all_of(seq(layout.size()), [&](size_t block) {
    const PartId part = layout[block].part;
    return frameless[block] ||
           (comesBefore(prologue, layout[block]) &&
            (describesEachBlock || part == prologue.part || !frameless[firstBlocks.at(part)]));
  });
}

// The erratum strikes a multiply-add that directly follows a load or a store. LLVM has already
// parted such pairs, but a new one can arise wherever a branch gives way to a fall-through.
void reorderAvoidingErratum(MachineFunction &function, function_ref<void()> reorder) {
  SmallVector<MachineBasicBlock *> branching;
  if (isAArch64(function) && function.getSubtarget().checkFeatures("+fix-cortex-a53-835769")) {
    for (MachineBasicBlock &block : function) {
      if (!block.terminators().empty())
        branching.push_back(&block);
    }
  }
  reorder();
  for (MachineBasicBlock *block : branching) {
    if (block->terminators().empty())
      function.getSubtarget().getInstrInfo()->insertNoop(*block, block->end());
  }
}

// Without `.cfi_b_key_frame`, the unwinder checks a part's return address against the wrong key.
// Without `.cfi_mte_tagged_frame`, it leaves the frame's memory tags behind.
void copyUnwindFlags(MachineFunction &function) {
  if (!isAArch64(function))
    return;
  const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  SmallVector<const MachineInstr *, 2> flags;
  for (const MachineBasicBlock &block : function) {
    for (const MachineInstr &instruction : block) {
      if (instruction.isPseudo() &&
          is_contained({"EMITBKEY", "EMITMTETAGGED"}, info.getName(instruction.getOpcode())))
        flags.push_back(&instruction);
    }
  }
  for (MachineBasicBlock &block : function) {
    for (const MachineInstr *flag : flags) {
      if (block.isBeginSection() && !block.sameSection(flag->getParent()))
        block.insert(block.begin(), function.CloneMachineInstr(flag));
    }
  }
}

} // namespace dsymkit::plugin::aarch64
