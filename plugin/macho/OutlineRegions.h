#pragma once

#include <string>

namespace llvm {
class Pass;
}

namespace dsymkit::plugin {

/// Mach-O has no basic-block sections, so there a part is a function, `foo.cold.N`. The pass runs
/// at the start of code generation, when LTO and the sanitizers have done their work.
llvm::Pass *createOutlineRegionsPass(std::string sampleProfile);

} // namespace dsymkit::plugin
