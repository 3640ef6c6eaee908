#include "cli/IndexJob.h"

#include "elf/ElfWriter.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Path.h"

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace {

std::string realPath(const std::string &path) {
  llvm::SmallString<256> real;
  check(fs::real_path(path, real), "cannot resolve the path");
  return std::string(real);
}

bool isMachO(Bytes file) {
  using llvm::file_magic;
  file_magic magic = llvm::identify_magic(asText(file));
  return magic >= file_magic::macho_object && magic <= file_magic::macho_file_set;
}

bool hasAppleObjCEntries(const MachOFile &dsym) {
  constexpr uint64_t hashCountOffset = 12;
  const macho::section_64 *table = dsym.findSection("__DWARF", "__apple_objc");
  return table && Cursor({"__apple_objc", dsym.contents(*table)}, hashCountOffset).u32() != 0;
}

} // namespace

IndexJob::IndexJob(const std::string &path, const JobContext &context)
    : path(path), options(context.options), workers(context.workers),
      diagnostics(context.diagnostics),
      isInPlace(!options.output || fs::equivalent(path, *options.output)),
      // Through a symbolic link, it is the file that changes, not the link.
      target(isInPlace ? realPath(path) : *options.output) {}

void IndexJob::run() {
  if (fs::is_directory(path))
    return indexBundle();
  MappedFile input(path);
  if (isElf(input.bytes()))
    return indexElf(input);
  if (!isMachO(input.bytes()))
    fail("not an ELF file or a dSYM");
  BundleOutput output(target, /*isFlat=*/true);
  if (indexMachO(input, output.stageDwarf("")))
    output.commit();
}

void IndexJob::indexElf(const MappedFile &input) {
  if (options.accelerator == Accelerator::Apple)
    fail("only a dSYM can have the Apple tables");
  ElfImage image(input.bytes());
  ElfIndexReport report;
  if (options.allowsNoDebugInfo && !image.file().hasContents(".debug_info"))
    diagnostics.note(path + ": it has no debug info to index");
  else
    report = rewriteElf(
        image, {options.package, options.wantsIndex, options.wantsGdbIndex, options.isComplete});
  bool isIndexNew = image.isChanged();
  image.compress(workers, options.compression);
  sizeBefore = sizeAfter = input.bytes().size();
  if (isInPlace && !image.isChanged())
    return;

  BundleOutput output(target, /*isFlat=*/true);
  const StagedFile &out = output.stageDwarf("");
  out.writeLike(input.status(), [&] { sizeAfter = writeElf(workers, image, {&out}); });
  output.commit();
  if (isIndexNew && options.wantsIndex)
    describeIndex(image.file(), report);
  if (image.isChanged() && (image.file().isSeparateDebugFile() || target.ends_with(".debug")))
    warn(WarningId::DebugLink,
         "the file's checksum has changed, so a .gnu_debuglink to it no longer matches; renew "
         "that with objcopy --remove-section=.gnu_debuglink --add-gnu-debuglink=FILE. Lookup by "
         "build id still works");
}

ElfIndexReport IndexJob::rewriteElf(ElfImage &image, const ElfIndexRequest &request) {
  return request.wantsDebugNames || request.wantsGdbIndex
             ? reindexElf(workers, image, path, request)
             : ElfIndexReport();
}

void IndexJob::describeIndex(const ElfFile &file, const ElfIndexReport &report) {
  if (report.unlistedTypeUnits != 0)
    warn(WarningId::IncompleteIndex,
         "the index leaves out " + Twine(report.unlistedTypeUnits) + " type units and " +
             Twine(report.unlistedCompileUnits) + " compile units, which lldb must read itself: " +
             "it cannot reach DWARF 4's .debug_types, or gcc's type units in a .dwp, by an index");
  if (report.unitsLeftToLldb != 0)
    diagnostics.note(
        shownTarget() + ": " + Twine(report.unitsLeftToLldb) + " of " + Twine(report.compileUnits) +
        " compile units are left for lldb to read, because through an index it would miss their "
        "inlined methods in a breakpoint by name; --complete lists them");
  if (report.wroteGdbIndex)
    return;
  if (report.replacesGdbNames)
    warn(WarningId::ReplacedIndex,
         "gdb's own .debug_names was replaced, so gdb will start more slowly; add --gdb-index");
  diagnostics.note(shownTarget() + ": gdb ignores this index, with a warning, and " +
                   (file.hasContents(".gdb_index")
                        ? "uses .gdb_index, which is still valid"
                        : "reads the debug info itself; --gdb-index gives it one"));
}

void IndexJob::indexBundle() {
  std::string bundle = withoutTrailingSlashes(path);
  std::vector<std::string> files = dwarfFilesIn(bundle);
  BundleOutput output(target, /*isFlat=*/false);
  bool hasNews = false;
  for (const std::string &file : files) {
    StringRef name = llvm::sys::path::filename(file);
    withContext(name, [&] { hasNews |= indexMachO(MappedFile(file), output.stageDwarf(name)); });
  }
  leaveOutStaleFiles(output);
  if (!isInPlace)
    output.addOtherFilesOf(bundle);
  if (hasNews)
    output.commit();
}

bool IndexJob::indexMachO(const MappedFile &input, const StagedFile &out) {
  if (options.wantsGdbIndex)
    fail("only an ELF file can have a .gdb_index");
  if ((options.tool == Tool::Index && !options.wantsIndex) ||
      options.compression.value_or(Compression::None) != Compression::None)
    fail("Mach-O has no compressed sections");
  if (options.package)
    fail("Mach-O has no split DWARF for --dwp to supply");
  std::vector<MachOFile> slices = openSlices(input.bytes());
  auto architectures = llvm::map_to_vector(slices, std::mem_fn(&MachOFile::architecture));
  bool isFat64 = load<uint32_t>(input.bytes().data()) == macho::FAT_CIGAM_64;
  out.writeLike(input.status(), [&] {
    writeSlices(out, architectures, isFat64, {}, [&](size_t number, FileRegion region) {
      return writeSlice(slices[number], region);
    });
  });
  uint64_t size = 0;
  check(fs::file_size(out.temporaryPath(), size), "cannot read the new file");
  sizeBefore += input.bytes().size();
  sizeAfter += size;
  return !isInPlace || asText(MappedFile(out.temporaryPath()).bytes()) != asText(input.bytes());
}

uint64_t IndexJob::writeSlice(const MachOFile &dsym, FileRegion out) {
  return reindexSlice(workers, dsym, acceleratorFor(dsym), {}, out);
}

Accelerator IndexJob::acceleratorFor(const MachOFile &dsym) {
  if (options.accelerator || !hasAppleObjCEntries(dsym))
    return options.accelerator.value_or(Accelerator::Dwarf);
  diagnostics.note(path + ": " + dsym.architecture().name() +
                   " keeps the Apple tables, because only they list an Objective-C class's "
                   "methods; --accelerator=dwarf overrides that");
  return Accelerator::Apple;
}

} // namespace dsymkit
