// Code may be generated where the plugin cannot speak: in an LTO link that does not load it, or in
// a compiler that no longer calls its hook. So the compile adds a function whose only content is an
// assembler warning, and the hook removes it. If the hook does not run, the assembler says so.

#pragma once

namespace llvm {
class Module;
}

namespace dsymkit::plugin {

void addMissedHookWarning(llvm::Module &module, bool isForLto);
void removeMissedHookWarning(llvm::Module &module);

} // namespace dsymkit::plugin
