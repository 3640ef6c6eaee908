#include "input/Modules.h"

#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

StringRef moduleFileOf(const Unit &unit) {
  StringRef name = unit.root().text(DW_AT_dwo_name);
  return name.empty() ? unit.root().text(DW_AT_GNU_dwo_name) : name;
}

std::string withMappedPrefix(StringRef path, const InputOptions &options) {
  llvm::SmallString<256> mapped = path;
  for (const auto &[from, to] : options.modulePrefixes)
    if (llvm::sys::path::replace_path_prefix(mapped, from, to))
      break;
  return std::string(mapped);
}

} // namespace

bool isModuleSkeleton(const Unit &unit) {
  return !unit.root().abbreviation->hasChildren && !moduleFileOf(unit).empty();
}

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

void checkModuleSignature(InputObject &module) {
  for (const Unit &unit : module.info->units())
    if (!isModuleSkeleton(unit) && module.moduleSignature &&
        unit.signature != module.moduleSignature)
      module.warnings.emplace_back("the module was rebuilt after an object that imports it");
}

} // namespace dsymkit
