#include "input/Modules.h"

#include "macho/DebugMap.h"

#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

std::string withMappedPrefix(StringRef path, const InputOptions &options) {
  return replacePrefix(path, options.modulePrefixes).value_or(path.str());
}

/// The ids of LLVM's own store are URLs. Those of a plugin's store have no fixed form, but have
/// neither a folder nor an extension.
bool isCacheId(StringRef name, bool usesCompilationCache) {
  return name.starts_with("llvmcas://") ||
         (usesCompilationCache && name.find_first_of("/.") == StringRef::npos);
}

} // namespace

std::vector<ModuleImport> importsOf(const Source &importer, bool usesCompilationCache,
                                    const InputOptions &options) {
  std::vector<ModuleImport> imports;
  for (const Unit &unit : importer.info->units()) {
    if (!isModuleSkeleton(unit))
      continue;
    if (isCacheId(unit.dwoName(), usesCompilationCache))
      throw NeedsDsymutil(
          ("'" + importer.name() + "' imports a module from a compilation cache").str());
    std::string path = withMappedPrefix(unit.dwoName(), options);
    if (llvm::sys::path::is_relative(path))
      path = withMappedPrefix(prepend(unit.root().text(DW_AT_comp_dir), path), options);
    path = importer.remappedPath(path).value_or(path);
    imports.push_back(
        {unit.root().text(DW_AT_name), prepend(options.prependPath, path), unit.signature});
  }
  return imports;
}

bool hasSignature(const DebugInfo &module, uint64_t signature) {
  return signature == 0 || llvm::all_of(module.units(), [&](const Unit &unit) {
           return isModuleSkeleton(unit) || unit.signature == signature;
         });
}

} // namespace dsymkit
