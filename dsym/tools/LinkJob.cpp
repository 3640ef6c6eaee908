#include "tools/LinkJob.h"

#include "link/Assemble.h"
#include "macho/Bundle.h"
#include "macho/InfoPlist.h"
#include "reindex/MachOReindex.h"
#include "support/Platform.h"
#include "tools/LinkInput.h"
#include "tools/LinkPrograms.h"
#include "tools/LinkReports.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

using llvm::sys::path::filename;

class Job {
public:
  Job(const Workers &workers, const std::string &argument, const LinkOptions &options,
      Diagnostics &diagnostics)
      : workers(workers), options(options), diagnostics(diagnostics),
        argument(withoutTrailingSlashes(argument)), files(filesOf(argument)),
        target(options.discardsOutput ? "/dev/null" : outputFor(argument, options)) {}

  void runOnEngine() {
    if (!options.flagForDsymutil.empty())
      throw NeedsDsymutil(options.flagForDsymutil + " is given");
    if (options.task == LinkTask::Update)
      return update();
    if (files.size() != 1)
      fail("'" + argument + "' is a dSYM; did you mean --update?");
    LinkInput input(files[0], options);
    BundleOutput output(target, options.isFlat || options.discardsOutput);
    link(input, files[0], output);
    finish(output);
  }

  void runOnDsymutil() {
    if (options.wantsAssembly)
      return runDsymutil(options, files[0], target, diagnostics);
    ScratchFolder scratch;
    // Info.plist records the bundle's name.
    std::string result = scratch.pathOf(filename(target));
    for (const std::string &file : files)
      runDsymutil(options, file, result, diagnostics);
    rewrite(result, /*copiesOtherFiles=*/true);
  }

private:
  void link(LinkInput &input, const std::string &path, BundleOutput &output) {
    auto architectures = llvm::map_to_vector(input.maps(), std::mem_fn(&DebugMap::architecture));
    EngineOptions engine = options.engine;
    engine.binaryName = filename(path);
    engine.sliceCount = architectures.size();
    writeSlices(stage(output, path), architectures, options.fat64, options.engine.limit,
                [&](size_t number, FileRegion out) {
                  return linkOne(input.maps()[number], engine, out, output);
                });
    output.add("Info.plist", [&](const StagedFile &file) {
      file.write(0, asBytes(dsymInfoPlist(bundleInfoOf(path), llvm::sys::path::stem(target),
                                          options.toolchain)));
    });
  }

  uint64_t linkOne(const DebugMap &map, const EngineOptions &engine, FileRegion out,
                   BundleOutput &output) {
    if (map.entries.empty())
      diagnostics.warning("no debug symbols in executable (-arch " + map.architecture.name() + ")");
    LinkedSlice slice = linkSlice(workers, map, engine, out, diagnostics);
    for (const BundleFile &made : slice.files)
      output.add(made.path,
                 [&](const StagedFile &file) { writeChunks(workers, made.contents, {&file}); });
    (target == "-" ? llvm::errs() : llvm::outs()) << slice.typeReport;
    if (options.verbose)
      for (const Contribution &object : slice.contributions)
        diagnostics.note("(" + map.architecture.name() + ") linked " + object.path);
    if (options.printsStatistics)
      printStatistics(target == "-" ? llvm::errs() : llvm::outs(), slice.contributions);
    return slice.size;
  }

  /// A damaged Info.plist costs three values, not the dSYM.
  BundleInfo bundleInfoOf(const std::string &path) try {
    return enclosingBundleInfo(path);
  } catch (const Error &error) {
    diagnostics.warning(error.what());
    return {};
  }

  void update() { rewrite(argument, target != argument); }

  /// Copies a dSYM to the target, with a new index.
  void rewrite(const std::string &dsym, bool copiesOtherFiles) {
    bool isBundle = llvm::sys::fs::is_directory(dsym);
    std::vector<std::string> sources = isBundle ? dwarfFilesIn(dsym) : std::vector{dsym};
    bool isFlat = options.isFlat || options.discardsOutput || (!isBundle && options.output.empty());
    if (isFlat && sources.size() > 1)
      fail("'" + dsym + "' holds several files, which cannot all be one flat file");
    BundleOutput output(target, isFlat);
    for (const std::string &source : sources)
      withContext("cannot update '" + source + "'",
                  [&] { reindex(MappedFile(source), stage(output, source)); });
    if (isBundle && copiesOtherFiles)
      output.addOtherFilesOf(dsym);
    finish(output);
  }

  void reindex(const MappedFile &source, const StagedFile &out) const {
    if (options.wantsPubSections)
      return out.write(0, source.bytes());
    std::vector<MachOFile> slices = openSlices(source.bytes());
    auto architectures = llvm::map_to_vector(slices, std::mem_fn(&MachOFile::architecture));
    writeSlices(out, architectures, options.fat64, options.engine.limit,
                [&](size_t number, FileRegion region) {
                  return reindexSlice(workers, slices[number], options.engine.accelerator,
                                      options.engine.limit, region);
                });
  }

  const StagedFile &stage(BundleOutput &output, StringRef source) {
    const StagedFile &file = output.stageDwarf(filename(source));
    stagedPath = file.temporaryPath();
    return file;
  }

  void finish(BundleOutput &output) const {
    llvm::TimeTraceScope trace("Commit");
    if (options.warningsAreErrors && diagnostics.warningCount() > 0)
      fail("'" + target + "' was not written, because of --werror and " +
           Twine(diagnostics.warningCount()) + " warning(s)");
    // The kernel takes about as long to free the dSYM that we replace as to free our heap at exit.
    workers.runWithChore([&] { output.commit(); }, releaseFreeMemory);
    // What went to a stream can only be read back from its temporary file.
    if (options.verifies)
      runVerifier(llvm::sys::fs::exists(stagedPath) ? stagedPath : target, options);
  }

  const Workers &workers;
  const LinkOptions &options;
  Diagnostics &diagnostics;
  std::string argument;
  std::vector<std::string> files;
  std::string target;
  std::string stagedPath;
};

} // namespace

std::string outputFor(const std::string &argument, const LinkOptions &options) {
  if (!options.output.empty())
    return withoutTrailingSlashes(options.output);
  std::string path = withoutTrailingSlashes(argument);
  if (options.task == LinkTask::Update)
    return options.isFlat ? filesOf(path).front() : path;
  if (path == "-")
    return options.isFlat ? "-" : "a.out.dSYM";
  return path + (options.isFlat ? ".dwarf" : ".dSYM");
}

void makeDsym(const Workers &workers, const std::string &argument, const LinkOptions &options,
              Diagnostics &diagnostics) {
  Job job(workers, argument, options, diagnostics);
  if (options.wrap == Wrap::Always)
    return job.runOnDsymutil();
  try {
    job.runOnEngine();
  } catch (const NeedsDsymutil &reason) {
    if (options.wrap == Wrap::Never)
      fail(Twine(reason.what()) + ", which needs dsymutil, and --wrap=never forbids that");
    diagnostics.note("handing '" + argument + "' to dsymutil, because " + reason.what());
    job.runOnDsymutil();
  }
}

} // namespace dsymkit
