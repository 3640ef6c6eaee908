#pragma once

namespace llvm {
class DICompileUnit;
class Module;
} // namespace llvm

namespace dsymkit::plugin {

/// Marks the module's units for `.debug_names`, which plain `-g` does not do on ELF.
void requestNameIndex(llvm::Module &module);

/// Before DWARF 5 the mark is not enough. Call this before the assembly printer starts.
void allowNameIndexInDwarf4(const llvm::Module &module);

/// Whether the unit describes everything, and is marked for `.debug_names`.
bool isIndexed(const llvm::DICompileUnit &unit);

} // namespace dsymkit::plugin
