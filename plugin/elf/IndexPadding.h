#pragma once

namespace llvm {
class AsmPrinter;
} // namespace llvm

namespace dsymkit::plugin {

/// Makes gdb 13 ignore the module's `.debug_names`. Call it just before the debug info is written.
void padNameIndex(llvm::AsmPrinter &printer);

} // namespace dsymkit::plugin
