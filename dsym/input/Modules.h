// Under -gmodules, a module's types are described once, in its .pcm file. An object that imports
// the module has only declarations, and a skeleton unit that says where the file is.
#pragma once

#include "source/Options.h"
#include "source/Source.h"

namespace dsymkit {

struct ModuleImport {
  StringRef name;
  std::string path;
  uint64_t signature = 0;
};

/// Throws NeedsDsymutil for a module that lives in a compilation cache, and not in a file.
std::vector<ModuleImport> importsOf(const Source &importer, bool usesCompilationCache,
                                    const InputOptions &options);

/// Whether a module is the one that its importer was built against.
bool hasSignature(const DebugInfo &module, uint64_t signature);

} // namespace dsymkit
