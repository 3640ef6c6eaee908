// Under -gmodules, a module's types are described once, in its .pcm file. An object that imports
// the module has only declarations, and a skeleton unit that says where the file is.
#pragma once

#include "input/Object.h"

namespace dsymkit {

struct ModuleImport {
  std::string path;
  uint64_t signature = 0;
};

bool isModuleSkeleton(const Unit &unit);

std::vector<ModuleImport> importsOf(const DebugInfo &info, const InputOptions &options);

/// Warns if a module is not the one that its importer was built against.
void checkModuleSignature(InputObject &module);

} // namespace dsymkit
