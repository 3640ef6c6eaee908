#include "elf/AArch64.h"
#include "elf/PartSymbols.h"
#include "elf/Passes.h"
#include "ir/NameIndex.h"
#include "ir/Record.h"
#include "ir/Remarks.h"

#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/MC/MCDwarf.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

/// A run of blocks in one section.
using Part = iterator_range<MachineFunction::iterator>;

SmallVector<Part> partsOf(MachineFunction &function) {
  SmallVector<Part> parts;
  auto begin = function.begin();
  for (MachineBasicBlock &block : function) {
    if (block.isEndSection()) {
      parts.emplace_back(begin, std::next(block.getIterator()));
      begin = parts.back().end();
    }
  }
  return parts;
}

const TargetInstrInfo &instructionInfoOf(const MachineBasicBlock &block) {
  return *block.getParent()->getSubtarget().getInstrInfo();
}

/// Inline assembly may be empty.
bool surelyEmitsCode(const MachineInstr &instruction) {
  return !instruction.isMetaInstruction() && !instruction.isInlineAsm();
}

/// The exception table takes offset 0 for "no landing pad". LLVM's `avoidZeroOffsetLandingPad`
/// takes a block of debug records for code, and runs before the target has added its own.
void keepLandingPadOffStart(Part part) {
  for (MachineBasicBlock &block : part) {
    for (MachineInstr &instruction : block) {
      if (surelyEmitsCode(instruction))
        return;
      if (block.isEHPad() && instruction.isEHLabel())
        return instructionInfoOf(block).insertNoop(block, instruction);
    }
  }
}

/// When a part ends in empty `unreachable` blocks, their unwind directives would lie past its end.
/// A part with no code at all would share its address with the next.
void endWithCode(Part part) {
  auto endsWithCode = [&] {
    for (MachineBasicBlock &block : reverse(part)) {
      for (MachineInstr &instruction : reverse(block)) {
        if (instruction.isCFIInstruction() || surelyEmitsCode(instruction))
          return !instruction.isCFIInstruction();
      }
    }
    return false;
  };
  MachineBasicBlock &last = *std::prev(part.end());
  if (!endsWithCode())
    instructionInfoOf(last).insertNoop(last, last.end());
}

/// On x86-64, LLVM opens each part's unwind entry with all the registers that the prologue saves,
/// even if the part is entered before the prologue. The stack then holds only the return address.
void forgetRegistersNotYetSaved(Part part) {
  MachineBasicBlock &first = *part.begin();
  if (!first.getParent()->getTarget().getTargetTriple().isX86())
    return;
  constexpr unsigned stackPointer = 7, returnAddressSize = 8;
  bool isFrameless = false;
  for (MachineInstr &instruction : make_early_inc_range(first)) {
    if (!instruction.isMetaInstruction())
      return;
    if (!instruction.isCFIInstruction())
      continue;
    const MCCFIInstruction &directive =
        first.getParent()->getFrameInstructions()[instruction.getOperand(0).getCFIIndex()];
    if (directive.getOperation() == MCCFIInstruction::OpDefCfa)
      isFrameless =
          directive.getRegister() == stackPointer && directive.getOffset() == returnAddressSize;
    else if (isFrameless && directive.getOperation() == MCCFIInstruction::OpOffset)
      instruction.eraseFromParent();
  }
}

/// Gives the part's first line to the instructions before it, so that its symbol has a line.
void startWithLine(Part part) {
  SmallVector<MachineInstr *> leading;
  for (MachineBasicBlock &block : part) {
    for (MachineInstr &instruction : block) {
      if (instruction.isMetaInstruction())
        continue;
      if (const DebugLoc &location = instruction.getDebugLoc(); location && location.getLine()) {
        for (MachineInstr *each : leading)
          each->setDebugLoc(location);
        return;
      }
      leading.push_back(&instruction);
    }
  }
}

/// A `DW_TAG_label` with an address gets an entry in `.debug_names`, with the function as parent.
void addIndexLabel(Part part, DISubprogram &subprogram) {
  PartSummary summary;
  for (MachineBasicBlock &block : part) {
    for (MachineInstr &instruction : block) {
      if (!instruction.isMetaInstruction())
        summary.addInstruction(instruction.getDebugLoc(), Reason::None);
    }
  }
  const DILocation *where = summary.location;
  const unsigned line = where ? where->getLine() : subprogram.getLine();
  MachineBasicBlock &first = *part.begin();
  LLVMContext &context = subprogram.getContext();
  const std::string name = partName(*first.getParent(), first.getSectionID());
  auto *label = DILabel::get(context, &subprogram, name,
                             where ? where->getFile() : subprogram.getFile(), line, /*Column=*/0,
                             /*IsArtificial=*/true, /*CoroSuspendIdx=*/std::nullopt);
  BuildMI(first, first.begin(), DILocation::get(context, line, 0, &subprogram),
          instructionInfoOf(first).get(TargetOpcode::DBG_LABEL))
      .addMetadata(label);
}

/// LLVM gives the entry a section of its own if its block says that it begins one. Without
/// `-ffunction-sections` that moves the function past all the others of its file, and so off the
/// pages of its callers: PostgreSQL then misses the TLB more often than with no splitting at all.
/// A function in a cluster file keeps the section, for the linker to order.
void keepAmongNeighbours(MachineFunction &function) {
  if (!hasRecordedClusters(function.getFunction()))
    function.front().setIsBeginSection(false);
}

class FinishParts : public MachineFunctionPass {
public:
  FinishParts() : MachineFunctionPass(id) {}

  StringRef getPassName() const override { return "dsymkit: finish parts"; }

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    if (!function.hasBBSections())
      return false;
    const TimeTraceScope trace(traceName);
    const SmallVector<Part> parts = partsOf(function);
    if (function.getFunction().hasFnAttribute(splitByPluginAttribute)) {
      for_each(parts, endWithCode);
      for_each(drop_begin(parts), keepLandingPadOffStart);
      for_each(drop_begin(parts), startWithLine);
      for_each(drop_begin(parts), forgetRegistersNotYetSaved);
      for (Part part : drop_begin(parts))
        prepareLabel(*part.begin());
      aarch64::copyUnwindFlags(function);
      keepAmongNeighbours(function);
    }
    DISubprogram *subprogram = function.getFunction().getSubprogram();
    if (subprogram && isIndexed(*subprogram->getUnit()) && parts.size() > 1) {
      for (Part part : drop_begin(parts))
        addIndexLabel(part, *subprogram);
    }
    return true;
  }

private:
  static inline char id = 0;
};

} // namespace

Pass *createFinishPartsPass() { return new FinishParts; }

} // namespace dsymkit::plugin
