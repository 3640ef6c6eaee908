#include "select/Analyze.h"

#include "select/Cut.h"
#include "select/Keys.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

struct Scratch {
  Outline outline;
  Marks marks;
  CutScratch cut;
  KeyScratch keys;
};

void skip(LinkObject &object, StringRef cause) {
  StringRef loss =
      object.input.isModule ? "the module's types are missing" : "its debug info is left out";
  object.input.warnings.push_back((cause + "; " + loss).str());
  object.graph = {};
}

struct Analyzer {
  /// Analyses the first `count` objects.
  void run(LinkObjects &objects, size_t count) {
    std::atomic<size_t> done = 0;
    auto weight = [&](size_t i) {
      return objects[i].input.entry.stabs.end - objects[i].input.entry.stabs.begin;
    };
    workers.forEachByWeight<Scratch>(count, weight, [&](size_t i, Scratch &scratch) {
      try {
        analyze(objects[i], analyzed + i, scratch);
      } catch (const Error &error) {
        skip(objects[i], error.what());
      }
      objects[i].input.source.release();
      diagnostics.progress("reading objects", ++done, count);
    });
    analyzed += count;
  }

  void analyze(LinkObject &object, uint64_t number, Scratch &scratch) {
    InputObject &input = object.input;
    if (auto found = damaged.find(input.entry.path); found != damaged.end())
      fail(found->second);
    loadObject(input, map, store);
    if (!input.info)
      return;
    if (input.isModule)
      checkModuleSignature(input);
    object.imports = importsOf(*input.info, options);
    object.abbreviationUses = scanObject(*input.info, options, scratch.outline);
    object.code = markReachable(input, scratch.outline, scratch.marks);
    object.graph = cutOutLivePieces(scratch.outline, scratch.marks, scratch.cut);
    assignKeys({*input.info, options, number}, scratch.keys, slots, object.graph);
  }

  const Workers &workers;
  const DebugMap &map;
  const InputOptions &options;
  const DamagedObjects &damaged;
  ObjectStore &store;
  KeyTable &slots;
  Diagnostics &diagnostics;
  uint64_t analyzed = 0;
};

/// Puts the unseen imports of the first `count` objects in front of them, and counts those.
size_t prependImports(LinkObjects &objects, size_t count, llvm::StringSet<> &seen) {
  std::vector<ModuleImport> imports;
  for (size_t i = 0; i < count; ++i)
    for (const ModuleImport &import : objects[i].imports)
      if (seen.insert(import.path).second)
        imports.push_back(import);
  for (const ModuleImport &import : llvm::reverse(imports)) {
    InputObject &module = objects.emplace_front().input;
    module.entry.path = import.path;
    module.isModule = true;
    module.moduleSignature = import.signature;
  }
  return imports.size();
}

} // namespace

LinkObjects analyzeObjects(const Workers &workers, const DebugMap &map, const InputOptions &options,
                           const DamagedObjects &damaged, ObjectStore &store, KeyTable &slots,
                           Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Analyze objects");
  LinkObjects objects;
  for (const MapEntry &entry : map.entries) {
    if (entry.type == macho::N_LIB)
      throw NeedsDsymutil("'" + entry.path + "' is a mergeable library");
    if (entry.type != macho::N_AST)
      objects.emplace_back().input.entry = entry;
  }
  Analyzer analyzer{workers, map, options, damaged, store, slots, diagnostics};
  llvm::StringSet<> modules;
  for (size_t count = objects.size(); count > 0; count = prependImports(objects, count, modules))
    analyzer.run(objects, count);
  if (map.binary)
    map.binary->releaseNames();
  return objects;
}

} // namespace dsymkit
