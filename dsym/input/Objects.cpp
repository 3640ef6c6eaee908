#include "input/Objects.h"

namespace dsymkit {

InputObjects::InputObjects(const DebugMap &map, const InputOptions &options)
    : context{map, options} {
  for (const MapEntry &entry : map.entries)
    if (entry.type != macho::N_AST)
      objects.emplace_back(context, entry);
}

std::vector<Source *> InputObjects::nextBatch() {
  batchSize = batchSize ? prependImports() : objects.size();
  if (*batchSize == 0 && context.map.binary)
    context.map.binary->releaseNames();
  std::vector<Source *> batch(*batchSize);
  for (auto [source, object] : llvm::zip(batch, objects))
    source = &object;
  return batch;
}

size_t InputObjects::prependImports() {
  std::vector<std::pair<const InputObject *, ModuleImport>> imports;
  for (size_t i = 0; i < *batchSize; ++i)
    for (const ModuleImport &import : objects[i].imports)
      if (modules.try_emplace(import.path).second)
        imports.emplace_back(&objects[i], import);
  for (const auto &[importer, import] : llvm::reverse(imports)) {
    InputObject &module = objects.emplace_front(context, MapEntry());
    module.entry.path = import.path;
    module.entry.pathPrefixes = importer->entry.pathPrefixes;
    module.entry.usesCompilationCache = importer->entry.usesCompilationCache;
    module.isModule = true;
    module.importer = importer->isModule ? importer->importer : importer->entry.path;
    module.moduleSignature = import.signature;
    modules[import.path] = &module;
  }
  for (size_t i = imports.size(); i < imports.size() + *batchSize; ++i)
    for (const ModuleImport &import : objects[i].imports)
      objects[i].modules[import.name] = modules[import.path];
  return imports.size();
}

void InputObjects::reportWarnings(Diagnostics &diagnostics) const {
  reportMapWarnings(context.map, diagnostics);
  for (const InputObject &object : objects)
    object.reportWarnings(diagnostics);
}

} // namespace dsymkit
