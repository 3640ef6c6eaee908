// gdb 13 takes a `.debug_names` that holds a single index for one of its own, and then finds no
// lines, types or variables. That happens after full LTO, and whenever just one object of a program
// has an index. It does ignore an index with padding after the abbreviations, which DWARF 5 allows.
//
// LLVM writes the index in one go. The only hook on the way is that the streamer shows each label
// to its target streamer, so ours takes that place while the debug info is written. LLVM has no way
// to lend the place and get it back, which is why this file is compiled with -fno-access-control.

#include "elf/IndexPadding.h"

#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSymbol.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

class AbbreviationPadder : public MCTargetStreamer {
public:
  using MCTargetStreamer::MCTargetStreamer;

  /// This runs before the label gets its place. Four bytes keep the index's alignment.
  void emitLabel(MCSymbol *label) override {
    if (label->getName().starts_with(".Lnames_abbrev_end"))
      Streamer.emitInt32(0);
  }
};

/// Puts the padder in place until the printer ends the module for its exception handlers, which it
/// does right after the debug info.
class PaddingScope : public AsmPrinterHandler {
public:
  explicit PaddingScope(MCStreamer &streamer)
      : streamer(streamer), original(std::move(streamer.TargetStreamer)),
        hadLabelNames(streamer.getContext().UseNamesOnTempLabels) {
    streamer.getContext().setUseNamesOnTempLabels(true);
    new AbbreviationPadder(streamer); // It makes the streamer its owner.
  }

  void endModule() override {
    streamer.TargetStreamer = std::move(original);
    streamer.getContext().setUseNamesOnTempLabels(hadLabelNames);
  }

  void beginFunction(const MachineFunction *) override {}
  void endFunction(const MachineFunction *) override {}

private:
  MCStreamer &streamer;
  std::unique_ptr<MCTargetStreamer> original;
  bool hadLabelNames;
};

} // namespace

void padNameIndex(AsmPrinter &printer) {
  printer.EHHandlers.insert(printer.EHHandlers.begin(),
                            std::make_unique<PaddingScope>(*printer.OutStreamer));
}

} // namespace dsymkit::plugin
