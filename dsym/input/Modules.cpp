#include "input/Modules.h"

#include "macho/DebugMap.h"

#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

std::string withMappedPrefix(StringRef path, const InputOptions &options) {
  llvm::SmallString<256> mapped = path;
  for (const auto &[from, to] : options.modulePrefixes)
    if (llvm::sys::path::replace_path_prefix(mapped, from, to))
      break;
  return std::string(mapped);
}

} // namespace

std::vector<ModuleImport> importsOf(const DebugInfo &info, const InputOptions &options) {
  std::vector<ModuleImport> imports;
  for (const Unit &unit : info.units()) {
    if (!isModuleSkeleton(unit))
      continue;
    std::string path = withMappedPrefix(moduleFileOf(unit), options);
    if (llvm::sys::path::is_relative(path))
      path = withMappedPrefix(prepend(unit.root().text(DW_AT_comp_dir), path), options);
    imports.push_back({prepend(options.prependPath, path), unit.signature});
  }
  return imports;
}

bool hasSignature(const DebugInfo &module, uint64_t signature) {
  return signature == 0 || llvm::all_of(module.units(), [&](const Unit &unit) {
           return isModuleSkeleton(unit) || unit.signature == signature;
         });
}

} // namespace dsymkit
