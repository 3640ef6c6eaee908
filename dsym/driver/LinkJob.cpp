#include "bundle/Bundle.h"
#include "bundle/Plist.h"
#include "driver/LinkTasks.h"
#include "driver/Programs.h"
#include "fs/FileChunks.h"
#include "fs/InputWatch.h"
#include "reindex/MachOReindex.h"
#include "support/Platform.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

bool isDsymFile(const MappedFile &file) {
  return llvm::all_of(openSlices(file.bytes()),
                      [](const MachOFile &slice) { return slice.fileType() == macho::MH_DSYM; });
}

std::vector<std::string> dwarfFilesOf(const std::string &dsym) {
  return fs::is_directory(dsym) ? dwarfFilesIn(dsym) : std::vector{dsym};
}

class LinkJob : JobContext {
public:
  LinkJob(const JobContext &context, const std::string &argument, DwarfFileCheck extraCheck)
      : JobContext(context), extraCheck(extraCheck), argument(withoutTrailingSlashes(argument)),
        files(filesOf(argument)),
        target(options.discardsOutput ? "/dev/null" : outputFor(argument, options)),
        isUpdate(options.task == Task::Update),
        isInPlace(isUpdate && isSameName(target, this->argument)),
        updatesBundle(isUpdate && fs::is_directory(this->argument)),
        writesFlatFile(options.isFlat || options.discardsOutput ||
                       (isInPlace && !fs::is_directory(target))) {
    if (!isUpdate && !options.inputsAreYaml && isGivenDsym())
      fail("'" + argument + "' is a dSYM; did you mean --update?");
    if (options.inputsAreYaml && files[0] != "-")
      watchInput(files[0]);
  }

  void run() {
    if (options.wrap == Wrap::Always)
      return runOnDsymutil();
    try {
      runOnEngine();
    } catch (const NeedsDsymutil &reason) {
      if (options.wrap == Wrap::Never)
        fail(Twine(reason.what()) + ", which needs dsymutil, and --wrap=never forbids that");
      diagnostics.note("handing '" + argument + "' to dsymutil, because " + reason.what());
      runOnDsymutil();
    }
  }

private:
  void runOnEngine() {
    if (!options.flagForDsymutil.empty())
      throw NeedsDsymutil(options.flagForDsymutil + " is given");
    if (isUpdate)
      return rewrite(argument, isInPlace ? "" : argument);
    diagnostics.progress("reading the debug map");
    LinkInput input(files[0], options);
    BundleOutput output(target, writesFlatFile);
    link(input, files[0], output);
    finish(output);
  }

  void runOnDsymutil() {
    if (StringRef flag = options.flagForEngine(); !flag.empty())
      fail("dsymutil has no " + flag + "; link without it, and give it to dsymkit-shrink");
    watchWrappedInputs();
    ScratchFolder scratch;
    ScratchFolder secondScratch;
    std::string result = runDsymutilOn(files, scratch);
    // A correction voids the signature. A second update moves no unit, and signs again.
    if (isUpdate && !options.wantsAssembly && correctUpdate(result) && options.signsBundle)
      result = runDsymutilOn(dwarfFilesOf(result), secondScratch);
    if (updatesBundle && !options.signsBundle)
      return rewrite(result, isInPlace ? "" : argument);
    rewrite(result, result);
  }

  /// Returns the path of dsymutil's result.
  std::string runDsymutilOn(const std::vector<std::string> &inputs, const ScratchFolder &scratch) {
    // Info.plist records the bundle's name.
    StringRef name = filename(target);
    std::string result = scratch.pathOf(name == "." || name == ".." ? "a.out.dSYM" : name);
    // A signature covers every file, so those that stay must be there when it is made.
    if (options.signsBundle)
      BundleOutput::copyLastingFiles(updatesBundle ? argument : target,
                                     updatesBundle ? "" : filename(files[0]), result);
    for (const std::string &file : inputs)
      runDsymutil(options, file, result, diagnostics);
    return result;
  }

  bool correctUpdate(const std::string &result) const {
    bool hasChanged = false;
    std::vector<std::string> updated = dwarfFilesOf(result);
    for (size_t number = 0; number < std::min(files.size(), updated.size()); ++number)
      withContext("cannot update '" + files[number] + "'",
                  [&] { hasChanged |= correctAddressRanges(files[number], updated[number]); });
    return hasChanged;
  }

  bool isGivenDsym() const try {
    return files.size() > 1 || isDsymFile(MappedFile(files[0]));
  } catch (const Error &) {
    return false; // whoever reads the file next says what is wrong with it
  }

  /// dsymutil reads these and we do not, but they must not change or be replaced either.
  void watchWrappedInputs() const try {
    for (const std::string &file : files)
      watchInput(file);
    if (isUpdate || files[0] == "-")
      return;
    LinkInput input(files[0], options);
    for (const DebugMap &map : input.maps()) {
      for (const MapEntry &entry : map.entries) {
        watchInput(entry.path);
        if (StringRef path = entry.path; path.ends_with(")"))
          watchInput(path.rsplit('(').first.str());
      }
    }
    enclosingBundleInfo(files[0]);
  } catch (const Error &) {
    return; // dsymutil may make sense of it, or says what is wrong
  }

  void link(LinkInput &input, const std::string &path, BundleOutput &output) {
    auto architectures = llvm::map_to_vector(input.maps(), std::mem_fn(&DebugMap::architecture));
    EngineOptions engine = options.engine;
    engine.binaryName = filename(path);
    engine.sliceCount = architectures.size();
    // From here on the binary's path is only written, into the relocation map.
    for (DebugMap &map : input.maps())
      map.binaryPath = engine.input.prefixMap.mapPath(map.binaryPath).value_or(map.binaryPath);
    const StagedFile &dwarf = output.stageDwarf(filename(path));
    std::vector<std::optional<SliceLink>> slices(architectures.size());
    workers.forEach(slices.size(), [&](size_t number) {
      slices[number].emplace(workers, input.maps()[number], engine, diagnostics);
    });
    auto warning = writeSlices(dwarf, architectures, options.fat64, options.engine.limit,
                               [&](size_t number, FileRegion out) {
                                 uint64_t size =
                                     writeSlice(input.maps()[number], *slices[number], out, output);
                                 llvm::TimeTraceScope trace("Free");
                                 slices[number].reset();
                                 return size;
                               });
    if (warning)
      diagnostics.warning(warning->about(target));
    verify(dwarf);
    output.add("Info.plist", [&](const StagedFile &file) {
      file.write(0, asBytes(dsymInfoPlist(bundleInfoOf(path), llvm::sys::path::stem(target),
                                          options.toolchain)));
    });
  }

  uint64_t writeSlice(const DebugMap &map, SliceLink &linked, FileRegion out,
                      BundleOutput &output) {
    if (map.entries.empty())
      diagnostics.warning(Warning(WarningId::NoDebugMap, "no debug symbols in executable (-arch " +
                                                             map.architecture.name() + ")")
                              .naming(files[0]));
    diagnostics.progress("writing");
    LinkedSlice slice = linked.write(out);
    for (const BundleFile &made : slice.files) {
      std::vector<FileChunk> chunks;
      placeChunks(made.contents, 0, chunks);
      output.add(made.path, [&](const StagedFile &file) { writeChunks(workers, chunks, {&file}); });
    }
    llvm::raw_ostream &reports = target == "-" ? llvm::errs() : llvm::outs();
    diagnostics.clearProgress();
    reports << slice.typeReport;
    if (options.verbose)
      for (const Contribution &object : slice.contributions)
        diagnostics.note("(" + map.architecture.name() + ") linked " + object.path);
    if (options.printsStatistics)
      printStatistics(reports, slice.contributions);
    reports.flush();
    return slice.size;
  }

  /// A damaged Info.plist costs three values, not the dSYM.
  BundleInfo bundleInfoOf(const std::string &path) try {
    return enclosingBundleInfo(path);
  } catch (const Error &error) {
    diagnostics.warning(Warning(WarningId::InfoPlist, error.what()).naming(path));
    return {};
  }

  /// Copies a dSYM to the target, with a new index, and with the other files of `otherFilesFrom`.
  void rewrite(const std::string &dsym, const std::string &otherFilesFrom) {
    std::vector<std::string> sources = dwarfFilesOf(dsym);
    if (writesFlatFile && sources.size() > 1)
      fail("'" + dsym + "' holds several files, which cannot all be one flat file");
    BundleOutput output(target, writesFlatFile, isInPlace || (isUpdate && options.output.empty()));
    for (auto [number, path] : llvm::enumerate(sources)) {
      diagnostics.progress("indexing");
      const StagedFile &out = output.stageDwarf(filename(path));
      // dsymutil's result has a file for each of an updated dSYM's, in the same order.
      const std::string &input = isUpdate && number < files.size() ? files[number] : target;
      auto write = [&] {
        MappedFile source(path);
        if (dsym != argument && keepsResult(source))
          out.write(0, source.bytes());
        else
          reindex(source, out);
      };
      withContext("cannot update '" + input + "'",
                  [&] { isUpdate ? out.rewrite(input, write) : write(); });
      verify(out);
    }
    if (fs::is_directory(otherFilesFrom))
      output.addOtherFilesOf(otherFilesFrom);
    finish(output);
  }

  /// Whether dsymutil's file goes out as it is. For a map without a binary, that is a plain object.
  bool keepsResult(const MappedFile &result) const {
    return options.wantsAssembly || options.wantsPubSections || options.signsBundle ||
           !isDsymFile(result);
  }

  void reindex(const MappedFile &source, const StagedFile &out) const {
    std::vector<MachOFile> slices = openSlices(source.bytes());
    auto architectures = llvm::map_to_vector(slices, std::mem_fn(&MachOFile::architecture));
    auto warning =
        writeSlices(out, architectures, options.fat64, options.engine.limit,
                    [&](size_t number, FileRegion region) {
                      return reindexSlice(workers, slices[number], options.engine.accelerator,
                                          options.engine.limit, region);
                    });
    if (warning)
      diagnostics.warning(warning->about(target));
  }

  /// Before the commit, so that a faulty dSYM never replaces a good one.
  void verify(const StagedFile &dwarf) const {
    diagnostics.flush();
    if (extraCheck)
      extraCheck(dwarf.temporaryPath());
    if (options.verifies && !options.wantsAssembly)
      runVerifier(dwarf.temporaryPath(), target, options, diagnostics);
  }

  void finish(BundleOutput &output) const {
    llvm::TimeTraceScope trace("Commit");
    if (options.warningsAreErrors && diagnostics.warningCount() > 0)
      fail("'" + target + "' was not written, because of --werror and " +
           Twine(diagnostics.warningCount()) + " warning(s)");
    if (options.timeTrace)
      refuseIfInput(timeTracePath(options));
    flushStandardOutput();
    if (target != "-")
      diagnostics.progress("putting the dSYM in place");
    // The kernel takes about as long to free the dSYM that we replace as to free our heap at exit.
    workers.runWithOptional([&] { output.commit(); }, releaseFreeMemory);
  }

  DwarfFileCheck extraCheck;
  std::string argument;
  std::vector<std::string> files;
  std::string target;
  bool isUpdate;
  bool isInPlace;
  bool updatesBundle;
  bool writesFlatFile;
};

} // namespace

std::string outputFor(const std::string &argument, const Options &options) {
  if (!options.output.empty())
    return withoutTrailingSlashes(options.output);
  std::string path = withoutTrailingSlashes(argument);
  if (options.task == Task::Update)
    return options.isFlat ? filesOf(path).front() : path;
  if (path == "-")
    return options.isFlat ? "-" : "a.out.dSYM";
  return path + (options.isFlat ? ".dwarf" : ".dSYM");
}

std::string timeTracePath(const Options &options) {
  return options.timeTrace->empty()
             ? outputFor(options.inputs.front(), options) + ".time-trace.json"
             : *options.timeTrace;
}

void makeDsym(const JobContext &context, const std::string &argument,
              DwarfFileCheck extraCheck) try {
  llvm::scope_exit endMessages([&] {
    context.diagnostics.clearProgress();
    context.diagnostics.flush();
  });
  LinkJob(context, argument, extraCheck).run();
} catch (const std::bad_alloc &) {
  rethrowWithContext("cannot link '" + argument + "'");
}

} // namespace dsymkit
