#pragma once

namespace llvm {
class DICompileUnit;
class Module;
} // namespace llvm

namespace dsymkit::plugin {

class RecordedSettings;

/// Marks for `.debug_names` the units that were compiled to have it, which plain `-g` does not do
/// on ELF. Call it in code generation, before the assembly printer starts. An earlier mark would
/// reach an LTO link that does not load the plugin, whose index would then mislead debuggers.
void requestNameIndex(llvm::Module &module, const RecordedSettings &recorded);

/// Whether `requestNameIndex` has left the module with a unit to index.
bool hasRequestedNameIndex(const llvm::Module &module);

/// Whether the unit describes everything, and is marked for `.debug_names`.
bool isIndexed(const llvm::DICompileUnit &unit);

} // namespace dsymkit::plugin
