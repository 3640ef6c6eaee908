#include "driver/IndexJob.h"

#include "elf/ElfWriter.h"
#include "fs/HardLinks.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace dsymkit {
namespace {

std::string realPath(const std::string &path) {
  llvm::SmallString<256> real;
  check(fs::real_path(path, real), "cannot resolve the path");
  return std::string(real);
}

bool hasAppleObjCEntries(const MachOFile &dsym) {
  constexpr uint64_t hashCountOffset = 12;
  Section table{"__apple_objc", dsym.dwarfSection("__apple_objc")};
  return !table.empty() && Cursor(table, hashCountOffset).u32() != 0;
}

bool hasGdbIndexOfVersion9(const ElfFile &file) {
  std::optional<SectionNumber> index = file.find(".gdb_index");
  return index && asText(file.sections()[*index].stored).starts_with("\x09");
}

} // namespace

IndexJob::IndexJob(const JobContext &context, const IndexInput &input)
    : JobContext(context), path(input.path), isInPlace(input.output.empty()),
      shownTarget(isInPlace ? path : input.output),
      // Through a symbolic link, it is the file that changes, not the link.
      target(isInPlace ? realPath(path) : shownTarget), wasFound(input.wasFound),
      earlierWarnings(diagnostics.warningCount()) {}

void IndexJob::run() {
  if (fs::is_directory(path)) {
    std::string bundle = withoutTrailingSlashes(path);
    return indexBundle(bundle, dwarfFilesIn(bundle), target);
  }
  MappedFile input(path);
  if (isElf(input.bytes()))
    return indexElf(input);
  if (isStaticArchive(input.bytes()))
    refuse("it is a static archive, whose objects are not linked yet");
  if (!isMachO(input.bytes()))
    fail("not an ELF file or a dSYM");
  indexFlatFile(input);
}

void IndexJob::showStage(StringRef verb) const {
  // A line that wraps cannot be drawn over.
  constexpr size_t longestName = 40;
  diagnostics.progress(
      (verb + " " + filename(StringRef(path).rtrim('/')).take_front(longestName)).str());
}

void IndexJob::requireNoWarnings() const {
  if (options.warningsAreErrors && diagnostics.warningCount() > earlierWarnings)
    fail("nothing was written, because of --werror and " +
         Twine(diagnostics.warningCount() - earlierWarnings) + " warning(s)");
}

void IndexJob::indexElf(const MappedFile &input) {
  if (options.engine.accelerator == Accelerator::Apple)
    fail("only a dSYM can have the Apple tables");
  sizeBefore = sizeAfter = input.bytes().size();
  if (std::optional<std::string> earlier = newVersionOf(path)) {
    MappedFile done(*earlier);
    sizeAfter = done.bytes().size();
    return writeElfFile([&](const StagedFile &out) { out.write(0, done.bytes()); });
  }

  RewrittenElf rewritten{std::make_unique<ElfImage>(input.bytes())};
  if (options.allowsNoDebugInfo && !rewritten.image->file().hasContents(".debug_info")) {
    diagnostics.note(path + ": it has no debug info to index");
    rewritten.image->compress(workers, options.compression);
  } else {
    rewritten = rewriteElf(std::move(rewritten.image));
  }
  hasChanged = rewritten.image->isChanged();
  if (isInPlace && !hasChanged)
    return;
  showStage("writing");
  writeElfFile([&](const StagedFile &out) {
    sizeAfter = writeElf(workers, *rewritten.image, {&out});
    describeIndex(rewritten);
  });
}

void IndexJob::writeElfFile(llvm::function_ref<void(const StagedFile &)> fill,
                            StagedFile *debugFile) {
  BundleOutput output(target, /*isFlat=*/true, isInPlace);
  const StagedFile &out = output.stageDwarf("");
  out.rewrite(path, [&] { fill(out); });
  requireNoWarnings();
  if (!isInPlace) // the file may go to the terminal
    diagnostics.clearProgress();
  if (debugFile) { // it is on the disk before the program loses anything
    output.checkFlatTarget();
    debugFile->commit();
  }
  output.commit();
}

IndexJob::RewrittenElf IndexJob::rewriteElf(std::unique_ptr<ElfImage> image) {
  return indexImage(std::move(image));
}

IndexJob::RewrittenElf IndexJob::indexImage(std::unique_ptr<ElfImage> image, bool renewsGdbIndex) {
  RewrittenElf result{std::move(image)};
  ElfIndexRequest request = options.index;
  // An index that is only renewed keeps its version.
  if (renewsGdbIndex && !std::exchange(request.wantsGdbIndex, true))
    request.namesMainForGdb = hasGdbIndexOfVersion9(result.image->file());
  if (request.wantsDebugNames || request.wantsGdbIndex) {
    showStage("indexing");
    result.report = reindexElf(workers, *result.image, path, request);
  }
  result.isIndexNew = result.image->isChanged();
  showStage("compressing");
  result.image->compress(workers, options.compression);
  return result;
}

void IndexJob::describeIndex(const RewrittenElf &rewritten) {
  if (!rewritten.isIndexNew || !options.index.wantsDebugNames)
    return;
  const ElfFile &file = rewritten.image->file();
  const ElfIndexReport &report = rewritten.report;
  if (report.unlistedTypeUnits != 0)
    warn(WarningId::IncompleteIndex,
         "the index leaves out " + Twine(report.unlistedTypeUnits) + " type units and " +
             Twine(report.unlistedCompileUnits) + " compile units, which lldb must read itself: " +
             "it cannot reach DWARF 4's .debug_types, or gcc's type units in a .dwp, by an index");
  if (report.unitsLeftToLldb != 0)
    diagnostics.note(
        shownTarget + ": " + Twine(report.unitsLeftToLldb) + " of " + Twine(report.compileUnits) +
        " compile units are left for lldb to read, because through an index it would miss their "
        "inlined methods in a breakpoint by name; " +
        (options.tool == Tool::Index
             ? "lldb gains nothing for those units, but for C++ dsymkit-shrink can index them"
             : "--complete lists them"));
  if (report.wroteGdbIndex)
    return;
  if (report.replacesGdbNames)
    warn(WarningId::ReplacedIndex,
         "gdb's own .debug_names was replaced, so gdb will start more slowly; add --gdb-index");
  diagnostics.note(shownTarget + ": gdb ignores this index, with a warning, and " +
                   (file.hasContents(".gdb_index")
                        ? "uses .gdb_index, which is still valid"
                        : "reads the debug info itself; --gdb-index gives it one"));
}

void IndexJob::indexFlatFile(const MappedFile &input) {
  BundleOutput output(target, /*isFlat=*/true, isInPlace);
  indexMachO(path, input, output.stageDwarf(""));
  requireNoWarnings();
  diagnostics.clearProgress();
  if (!isInPlace || hasChanged)
    output.commit();
}

void IndexJob::indexBundle(const std::string &bundle, const std::vector<std::string> &files,
                           const std::string &newBundle) {
  BundleOutput output(newBundle, /*isFlat=*/false, isInPlace);
  for (const std::string &file : files) {
    StringRef name = filename(file);
    withContext(name, [&] {
      MappedFile input(file);
      MappedFile result = indexMachO(file, input, output.stageDwarf(name));
      updateOtherFiles(output, bundle, name, input.bytes(), result.bytes());
    });
  }
  updateSharedFiles(output, bundle);
  if (!isInPlace)
    output.addOtherFilesOf(bundle);
  requireNoWarnings();
  if (!isInPlace || hasChanged)
    output.commit();
}

MappedFile IndexJob::indexMachO(const std::string &file, const MappedFile &input,
                                const StagedFile &out) {
  // In a folder, those two options are for its ELF files.
  if (options.index.wantsGdbIndex && !wasFound)
    fail("only an ELF file can have a .gdb_index");
  if ((options.tool == Tool::Index && !options.index.wantsDebugNames) ||
      (options.compression.value_or(Compression::None) != Compression::None && !wasFound))
    fail("Mach-O has no compressed sections");
  if (!options.index.package.empty())
    fail("Mach-O has no split DWARF for --dwp to supply");
  std::vector<MachOFile> slices = openSlices(input.bytes());
  auto architectures = llvm::map_to_vector(slices, std::mem_fn(&MachOFile::architecture));
  bool isFat64 = load<uint32_t>(input.bytes().data()) == macho::FAT_CIGAM_64;
  out.rewrite(file, [&] {
    if (auto warning =
            writeSlices(out, architectures, isFat64, {}, [&](size_t number, FileRegion region) {
              return writeSlice(slices[number], region);
            }))
      diagnostics.warning(warning->about(shownTarget));
  });
  MappedFile result(out.temporaryPath());
  sizeBefore += input.bytes().size();
  sizeAfter += result.bytes().size();
  hasChanged = hasChanged || asText(result.bytes()) != asText(input.bytes());
  return result;
}

uint64_t IndexJob::writeSlice(const MachOFile &dsym, FileRegion out) {
  showStage("indexing");
  return reindexSlice(workers, dsym, acceleratorFor(dsym), {}, out);
}

Accelerator IndexJob::acceleratorFor(const MachOFile &dsym) {
  if (options.engine.accelerator || !hasAppleObjCEntries(dsym))
    return options.engine.accelerator.value_or(Accelerator::Dwarf);
  diagnostics.note(path + ": " + dsym.architecture().name() +
                   " keeps the Apple tables, because only they list an Objective-C class's "
                   "methods; --accelerator=dwarf overrides that");
  return Accelerator::Apple;
}

} // namespace dsymkit
