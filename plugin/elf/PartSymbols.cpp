// glibc's `backtrace_symbols` reads only the dynamic symbols, which `-rdynamic` takes from the
// global ones. So a part that is to be exported is a weak symbol. Code and debug
// info refer to a private label at the same address, so no other definition can replace a part.

#include "elf/PartSymbols.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

constexpr StringLiteral exportAttribute = "dsymkit-export";

bool canExportParts(const Function &function) {
  // The parts of an overridden weak function would stay, and take the names of the live parts.
  const bool hasOneCopy =
      function.hasExternalLinkage() || (function.hasComdat() && !function.hasLocalLinkage());
  // The linker takes what follows an @ in a global name for a version.
  return hasOneCopy && function.hasDefaultVisibility() && !function.getName().contains('@');
}

/// A global part would change the ABI of a shared library. And gdb's `break foo` also stops at a
/// global symbol that demangles to `foo() [clone .cold]`.
bool isExportHarmless(const MachineFunction &function) {
  const bool isProgram = !function.getTarget().isPositionIndependent() ||
                         function.getFunction().getParent()->getPIELevel() != PIELevel::Default;
  const StringRef name = function.getName();
  return isProgram && !name.starts_with("_Z") && !name.starts_with("_R");
}

} // namespace

void chooseBindingOfParts(MachineFunction &function, const Settings &settings) {
  if (canExportParts(function.getFunction()) &&
      settings.exportParts.value_or(isExportHarmless(function)))
    function.getFunction().addFnAttr(exportAttribute);
}

std::string partName(const MachineFunction &function, MBBSectionID section) {
  const std::string name = function.getName().str();
  if (section == MBBSectionID::ColdSectionID)
    return name + ".cold";
  if (section == MBBSectionID::ExceptionSectionID)
    return name + ".eh";
  return name + ".__part." + std::to_string(section.Number);
}

void prepareLabel(MachineBasicBlock &first) {
  if (!first.getParent()->getFunction().hasFnAttribute(exportAttribute))
    return;
  // A block keeps the first label that it makes, which is private unless it begins a section.
  first.setIsBeginSection(false);
  first.getSymbol();
  first.setIsBeginSection(true);
}

void emitPartSymbol(MCStreamer &streamer, const MachineBasicBlock &first) {
  MCContext &context = streamer.getContext();
  MCSymbol *symbol = context.getOrCreateSymbol(partName(*first.getParent(), first.getSectionID()));
  streamer.emitSymbolAttribute(symbol, MCSA_ELF_TypeFunction);
  if (symbol == first.getSymbol())
    return;
  const MachineBasicBlock *last = &first;
  while (!last->isEndSection())
    last = last->getNextNode();
  streamer.emitSymbolAttribute(symbol, MCSA_Weak);
  streamer.emitLabel(symbol);
  streamer.emitELFSize(
      symbol, MCBinaryExpr::createSub(MCSymbolRefExpr::create(last->getEndSymbol(), context),
                                      MCSymbolRefExpr::create(symbol, context), context));
}

} // namespace dsymkit::plugin
