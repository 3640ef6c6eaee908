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
    auto weight = [&](size_t i) { return objects[i].input.expectedWork(); };
    workers.forEachByWeight<Scratch>(count, weight, [&](size_t i, Scratch &scratch) {
      try {
        analyze(objects[i], analyzed + i, scratch);
      } catch (const Error &error) {
        skip(objects[i], error.what());
      }
      objects[i].input.release();
      diagnostics.progress("reading objects", ++done, count);
    });
    analyzed += count;
  }

  void analyze(LinkObject &object, uint64_t number, Scratch &scratch) {
    Source &input = object.input;
    if (auto found = damaged.find(input.name()); found != damaged.end())
      fail(found->second);
    input.load();
    if (!input.info)
      return;
    object.abbreviationUses = scanObject(*input.info, options, scratch.outline);
    object.code = markReachable(input, scratch.outline, scratch.marks);
    object.graph = cutOutLivePieces(scratch.outline, scratch.marks, scratch.cut);
    assignKeys({*input.info, options, number}, scratch.keys, slots, object.graph);
  }

  const Workers &workers;
  const InputOptions &options;
  const DamagedObjects &damaged;
  KeyTable &slots;
  Diagnostics &diagnostics;
  uint64_t analyzed = 0;
};

} // namespace

LinkObjects analyzeObjects(const Workers &workers,
                           llvm::function_ref<std::vector<Source *>()> nextBatch,
                           const InputOptions &options, const DamagedObjects &damaged,
                           KeyTable &slots, Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Analyze objects");
  LinkObjects objects;
  Analyzer analyzer{workers, options, damaged, slots, diagnostics};
  for (std::vector<Source *> batch; !(batch = nextBatch()).empty();) {
    for (Source *source : llvm::reverse(batch))
      objects.push_front({*source});
    analyzer.run(objects, batch.size());
  }
  return objects;
}

} // namespace dsymkit
