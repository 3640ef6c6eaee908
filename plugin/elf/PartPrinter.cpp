#include "elf/IndexPadding.h"
#include "elf/PartSymbols.h"
#include "elf/Passes.h"
#include "ir/NameIndex.h"

#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/CodeGen/BasicBlockSectionUtils.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstBuilder.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace llvm;

namespace dsymkit::plugin {
namespace {

/// Opcode numbers are private to each target, but their names are public.
MCInst findTrap(const TargetMachine &machine) {
  const MCInstrInfo &info = *machine.getMCInstrInfo();
  auto named = [&](StringRef name) {
    return MCInstBuilder(*find_if(seq(info.getNumOpcodes()),
                                  [&](unsigned opcode) { return info.getName(opcode) == name; }));
  };
  if (machine.getTargetTriple().isAArch64())
    return named("BRK").addImm(1);
  return named("INT3");
}

class PartPrinter : public AsmPrinterHandler {
public:
  explicit PartPrinter(AsmPrinter &printer) : printer(printer), trap(findTrap(printer.TM)) {}

  void beginFunction(const MachineFunction *function) override {
    isSplit = function->getFunction().hasFnAttribute(splitByPluginAttribute);
  }

  /// This is the one hook between the switch to a part's section and the part's label.
  void beginCodeAlignment(const MachineBasicBlock &block) override {
    if (!isSplit || block.isEntryBlock() || !block.isBeginSection())
      return;
    if (block.getSectionID() == MBBSectionID::ExceptionSectionID)
      moveAmongColdSections();
    sections.push_back(streamer().getCurrentSectionOnly());
    tieToFunction();
    emitGap();
  }

  void beginBasicBlockSection(const MachineBasicBlock &first) override {
    if (!first.isEntryBlock())
      emitPartSymbol(streamer(), first);
  }

  void endFunction(const MachineFunction *) override {
    for (MCSection *section : sections) {
      streamer().pushSection();
      streamer().switchSection(section);
      emitGap();
      streamer().popSection();
    }
    sections.clear();
  }

  void beginModule(Module *begun) override { module = begun; }

  void endModule() override {
    if (module && hasRequestedNameIndex(*module))
      padNameIndex(printer);
  }

private:
  MCStreamer &streamer() const { return *printer.OutStreamer; }

  /// lldb ends a backtrace in a part that touches another of its function. So a part has a trap on
  /// each side, and the hot code needs none.
  void emitGap() const { streamer().emitInstruction(trap, printer.getSubtargetInfo()); }

  /// No linker groups `.text.eh.*`, and LLVM has no option to rename it.
  void moveAmongColdSections() const {
    const auto &section = static_cast<const MCSectionELF &>(*streamer().getCurrentSectionOnly());
    if (!section.getName().starts_with(".text.eh."))
      return;
    streamer().switchSection(printer.OutContext.getELFSection(
        Twine(BBSectionsColdTextPrefix) + printer.MF->getName() + ".eh", section.getType(),
        section.getFlags(), /*EntrySize=*/0, section.getGroup(), section.isComdat(),
        MCSection::NonUniqueID, /*LinkedToSym=*/nullptr));
  }

  /// Parts with equal code may run in unequal frames, and lld's `--icf` does not compare unwind
  /// entries. With a relocation to its function, a part is folded only along with the function.
  void tieToFunction() const {
    MCContext &context = printer.OutContext;
    MCSymbol *here = context.createTempSymbol();
    streamer().emitLabel(here);
    const MCExpr *place = MCSymbolRefExpr::create(here, context);
    const MCExpr *function = MCSymbolRefExpr::create(printer.CurrentFnSym, context);
#if LLVM_VERSION_MAJOR >= 22
    streamer().emitRelocDirective(*place, "BFD_RELOC_NONE", function);
#else
    streamer().emitRelocDirective(*place, "BFD_RELOC_NONE", function, SMLoc(),
                                  printer.getSubtargetInfo());
#endif
  }

  AsmPrinter &printer;
  const Module *module = nullptr;
  MCInst trap;
  bool isSplit = false;
  SmallVector<MCSection *> sections; ///< Of the current function's parts.
};

/// Only a target's factory sees the printer before it runs, so wrap that, once for each target.
template <Triple::ArchType> void wrapPrinterFactory(const Target &target) {
  static const Target original = target;
  static std::once_flag once;
  std::call_once(once, TargetRegistry::RegisterAsmPrinter, std::ref(const_cast<Target &>(target)),
                 [](TargetMachine &machine, std::unique_ptr<MCStreamer> &&streamer) {
                   AsmPrinter *printer = original.createAsmPrinter(machine, std::move(streamer));
                   printer->addAsmPrinterHandler(std::make_unique<PartPrinter>(*printer));
                   return printer;
                 });
}

} // namespace

void installPartPrinter(const TargetMachine &machine) {
  // gdb moves a breakpoint to the function's entry if its line lies below that, and GNU ld puts
  // `.text.unlikely.*` below all other code. Of the prefixes that it leaves in place, lld can group
  // `.text.split.` too, but only this one is known to both lld and mold.
  static std::once_flag once;
  std::call_once(once, [] {
    if (BBSectionsColdTextPrefix.getNumOccurrences() == 0)
      BBSectionsColdTextPrefix = ".text.unknown.";
  });
  if (machine.getTargetTriple().isAArch64())
    wrapPrinterFactory<Triple::aarch64>(machine.getTarget());
  else
    wrapPrinterFactory<Triple::x86_64>(machine.getTarget());
}

} // namespace dsymkit::plugin
