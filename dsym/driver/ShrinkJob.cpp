#include "bundle/Remarks.h"
#include "driver/IndexJob.h"
#include "elf/ElfWriter.h"
#include "fs/HardLinks.h"
#include "shrink/Shrink.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

namespace dsymkit {
namespace {

std::string describeSize(uint64_t bytes) {
  constexpr double kilobyte = 1e3;
  constexpr double megabyte = 1e6;
  auto size = double(bytes);
  return size < megabyte ? llvm::formatv("{0:F1} kB", size / kilobyte).str()
                         : llvm::formatv("{0:F2} MB", size / megabyte).str();
}

/// Only an executable has this segment, and no executable is merged into another.
bool isOfExecutable(const MachOFile &dsym) {
  return llvm::any_of(dsym.segments(), [](const Segment &segment) {
    return fixedName(segment.header.segname) == "__PAGEZERO";
  });
}

bool hasSameDwarf(const MachOFile &old, const MachOFile &shrunk) {
  DwarfSections before = old.dwarfSections();
  DwarfSections after = shrunk.dwarfSections();
  return asText(before.info.bytes) == asText(after.info.bytes) &&
         asText(before.addr.bytes) == asText(after.addr.bytes);
}

/// A bundle's file of remarks, or of text. Nothing if no rule matches.
std::optional<std::string> withMappedPaths(StringRef contents, const PrefixMap &prefixMap) {
  if (!contents.starts_with("RMRK"))
    return prefixMap.mapText(contents);
  RemarkFile remarks("", /*dropsThoseWithoutLocation=*/false);
  remarks.add(contents);
  return remarks.contents(/*asYaml=*/false, prefixMap);
}

/// Nothing unless a split may write over the file: the debug file of an earlier build, but no
/// program.
std::unique_ptr<llvm::MemoryBuffer> readOldDebugFile(const std::string &path) try {
  if (!fs::is_regular_file(path))
    return nullptr;
  // A MappedFile would count as an input, which may not be replaced.
  auto file = unwrap(llvm::errorOrToExpected(
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false)));
  Bytes bytes = asBytes(file->getBuffer());
  return bytes.empty() || ElfFile(bytes).isSeparateDebugFile() ? std::move(file) : nullptr;
} catch (const Error &) {
  return nullptr;
}

/// An IndexJob that rewrites the DWARF first, and can split a program from it.
class ShrinkJob final : public IndexJob {
public:
  using IndexJob::IndexJob;

  void printSizes() {
    if (options.quiet)
      return;
    bool isDone =
        outcome == ShrinkOutcome::ShrunkAlready ||
        (outcome == ShrinkOutcome::NoGain && !hasChanged && options.index.wantsDebugNames);
    if (outcome == ShrinkOutcome::NoGain && !isDone)
      diagnostics.note(shownTarget +
                       ": it keeps its DWARF, since shrinking would make the file larger");
    if (options.splits && isSeparate)
      diagnostics.note(shownTarget + ": it is apart from its program already, so it is not split");
    diagnostics.clearProgress();
    // With -o, standard output may be where the file went.
    bool isOutputTaken = !isInPlace && (target == "-" || fs::equivalent(target, "/dev/stdout"));
    llvm::raw_ostream &out = isOutputTaken ? llvm::errs() : llvm::outs();
    out << shownTarget << ": " << describeSize(sizeBefore) << " -> " << describeSize(sizeAfter);
    if (splitOff)
      out << ", and " << describeSize(splitOff->second) << " in " << splitOff->first;
    out << (isDone ? " (shrunk already)\n" : "\n");
    out.flush();
  }

private:
  RewrittenElf rewriteElf(std::unique_ptr<ElfImage> image) override {
    showStage("shrinking");
    outcome = shrinkElf(workers, *image, request, diagnostics);
    bool isShrunk = outcome >= ShrinkOutcome::Shrunk;
    bool renewsGdbIndex = isShrunk && image->file().hasContents(".gdb_index");
    RewrittenElf shrunk = indexImage(std::move(image), renewsGdbIndex);
    if (outcome == ShrinkOutcome::Shrunk && !request.needsNewDwarf()) {
      if (std::optional<RewrittenElf> indexed = indexIfSmaller(*shrunk.image)) {
        outcome = ShrinkOutcome::NoGain;
        return std::move(*indexed);
      }
    }
    return shrunk;
  }

  /// What dsymkit-index makes of the input with the same options, if that is smaller than `shrunk`.
  std::optional<RewrittenElf> indexIfSmaller(const ElfImage &shrunk) {
    uint64_t size = rewrittenSizeOf(shrunk);
    auto image = std::make_unique<ElfImage>(shrunk.file().bytes());
    if (keepsMoreThan(size, workers, *image, options.compression))
      return std::nullopt;
    try {
      RewrittenElf indexed = indexImage(std::move(image));
      return rewrittenSizeOf(*indexed.image) < size ? std::optional(std::move(indexed))
                                                    : std::nullopt;
    } catch (const Error &) {
      return std::nullopt; // the indexer stumbles over something that shrinking has dropped
    }
  }

  void indexElf(const MappedFile &input) override {
    llvm::SaveAndRestore mapping(request.file, &input);
    if (!options.splits)
      return IndexJob::indexElf(input);
    ElfFile file(input.bytes());
    if (!file.hasContents(".debug_info") && file.hasContents(".gnu_debuglink") && isInPlace &&
        !request.removesContents()) {
      sizeBefore = sizeAfter = input.bytes().size();
      return diagnostics.note(path + ": it is split already");
    }
    isSeparate = file.isSeparateDebugFile();
    if (isSeparate || !file.hasContents(".debug_info"))
      return IndexJob::indexElf(input);
    if (!isInPlace && (target == "-" || (fs::exists(target) && !fs::is_regular_file(target))))
      fail("with --split, --output must be a file");
    sizeBefore = input.bytes().size();
    if (std::optional<std::string> earlier = newVersionOf(path))
      return splitAnotherName(input, *earlier);
    split(input);
  }

  void split(const MappedFile &input) {
    RewrittenElf rewritten = rewriteElf(std::make_unique<ElfImage>(input.bytes()));
    std::string debugPath = debugFileFor(rewritten.image->file(), followLinks(target));
    ElfOutput debugInfo = layOutDebugFile(*rewritten.image);
    uint32_t checksum = debugInfo.checksum(workers);
    ElfImage original(input.bytes());
    eraseTraces(original, request);
    ElfOutput stripped = layOutStrippedProgram(original, filename(debugPath), checksum);

    showStage("writing");
    prepareDebugFile(debugPath, checksum);
    StagedFile debugFile(debugPath, "", isInPlace ? FileRole::OnlyCopy : FileRole::Output);
    debugFile.writeLike(path, Likeness::DebugFile, [&] { debugInfo.write(workers, {&debugFile}); });
    auto writeProgram = [&](const StagedFile &out) {
      stripped.write(workers, {&out});
      describeIndex(rewritten);
    };
    writeElfFile(writeProgram, &debugFile);
    sizeAfter = stripped.size();
    hasChanged = true;
    splitOff = {debugPath, debugInfo.size()};
  }

  /// The program `earlier` has been split under another name. Debuggers look for its debug file
  /// beside the name that they are given, so that is linked too.
  void splitAnotherName(const MappedFile &input, const std::string &earlier) {
    std::string existing = debugFileFor(ElfFile(input.bytes()), earlier);
    llvm::SmallString<256> beside = parent_path(followLinks(target));
    llvm::sys::path::append(beside, filename(existing));
    std::optional<StagedFile> debugFile;
    if (options.debugFolder.empty() && !fs::equivalent(existing, beside)) {
      StringRef namesake = beside.str().drop_back(StringRef(".debug").size());
      if (fs::exists(namesake) && !fs::equivalent(namesake, path) &&
          !fs::equivalent(namesake, earlier))
        refuse("it is a hard link to '" + earlier + "', whose debug file would here be that of '" +
               namesake + "'");
      prepareDebugFile(beside.str().str(), checksumOfFile(MappedFile(existing).bytes()));
      debugFile.emplace(beside.str().str(), "", isInPlace ? FileRole::OnlyCopy : FileRole::Output);
      if (!debugFile->linkTo(existing))
        copyFile(existing, *debugFile, Likeness::Copy);
    }
    MappedFile stripped(earlier);
    writeElfFile([&](const StagedFile &out) { out.write(0, stripped.bytes()); },
                 debugFile ? &*debugFile : nullptr);
    sizeAfter = stripped.bytes().size();
  }

  uint32_t checksumOfFile(Bytes file) const {
    FileChunk whole{0, file};
    return checksumOf(workers, {&whole, 1}, file.size());
  }

  /// Two programs may have one build id, and the debug file of the first is by then its only copy.
  void prepareDebugFile(const std::string &debugFile, uint32_t checksum) const {
    static llvm::StringMap<uint32_t> written;
    bool isOfOther = written.try_emplace(debugFile, checksum).first->second != checksum;
    std::string action = "cannot write '" + debugFile + "'";
    if (!fs::exists(debugFile))
      return createFolder(parent_path(debugFile), action);
    if (isOfOther)
      refuse("its debug file would replace '" + debugFile +
             "', which this run wrote for another program");
    std::unique_ptr<llvm::MemoryBuffer> old = readOldDebugFile(debugFile);
    if (!old)
      fail(action + ": a file is there that is no separate debug file");
    if (request.keepsOnlyBacktraces && !options.debugFolder.empty() &&
        checksumOfFile(asBytes(old->getBuffer())) != checksum)
      fail(action + ": it may be this build's only copy of more than backtraces; remove it first");
  }

  std::string debugFileFor(const ElfFile &file, const std::string &program) const {
    if (options.debugFolder.empty())
      return program + ".debug";
    std::string id = buildIdOf(file);
    if (id.size() < 4)
      refuse("it has no build id to name its debug file by; link it with -Wl,--build-id");
    return (StringRef(options.debugFolder).rtrim('/') + "/.build-id/" + id.substr(0, 2) + "/" +
            id.substr(2) + ".debug")
        .str();
  }

  // The bundle around a Mach-O file has offsets in it, so in place it is the bundle that is
  // rewritten.
  void indexFlatFile(const MappedFile &input) override {
    StringRef folder = parent_path(target);
    if (isInPlace && folder.consume_back(dwarfFolder) &&
        fs::exists(folder + "/Resources/Relocations") && folder.consume_back("/Contents"))
      return indexBundle(folder.str(), {target}, folder.str());
    IndexJob::indexFlatFile(input);
  }

  uint64_t writeSlice(const MachOFile &dsym, FileRegion out) override {
    showStage("shrinking");
    isSeparate = true;
    Accelerator had =
        dsym.findSection("__DWARF", "__apple_names") ? Accelerator::Apple : Accelerator::Dwarf;
    ShrunkSlice slice =
        shrinkSlice(workers, dsym, request,
                    options.index.wantsDebugNames ? options.engine.accelerator.value_or(had)
                                                  : Accelerator::None,
                    out, diagnostics);
    outcome = std::max(outcome, slice.outcome);
    return slice.size;
  }

  void updateOtherFiles(BundleOutput &output, const std::string &bundle, StringRef binaryName,
                        Bytes before, Bytes after) override {
    std::vector<MachOFile> oldSlices = openSlices(before);
    std::vector<MachOFile> newSlices = openSlices(after);
    for (auto [old, shrunk] : llvm::zip_equal(oldSlices, newSlices)) {
      if (hasSameDwarf(old, shrunk) && request.prefixMap.empty())
        continue;
      if (request.keepsOnlyBacktraces)
        output.leaveOut("Resources/Swift");
      updateRelocationMap(output, bundle, binaryName, old, shrunk);
    }
  }

  void updateSharedFiles(BundleOutput &output, const std::string &bundle) override {
    // A copy with only backtraces is for an upload, and the input can still be merged.
    if (request.keepsOnlyBacktraces && !isInPlace)
      output.leaveOut("Resources/Relocations");
    if (request.prefixMap.empty())
      return;
    // lipo leaves the relocation map of a slice that it removes.
    for (const char *inContents : {"Resources/CASConfigs.json", "Resources/Relocations",
                                   "Resources/Remarks", "Resources/Swift"})
      mapPathsBelow(output, bundle + "/Contents/", inContents);
  }

  void mapPathsBelow(BundleOutput &output, const std::string &contents,
                     const std::string &inContents) {
    if (output.isLeftOut("/" + inContents) || newMaps.contains(inContents))
      return;
    std::string file = contents + inContents;
    if (fs::is_directory(statusOf(file)))
      for (const std::string &name : namesIn(file))
        if (!isUnzipLeftover(name))
          mapPathsBelow(output, contents, (inContents + "/").append(name));
    if (!fs::is_regular_file(file))
      return;
    std::optional<std::string> mapped = withContext(inContents, [&] {
      return withMappedPaths(asText(MappedFile(file).bytes()), request.prefixMap);
    });
    if (!mapped)
      return;
    hasChanged = true;
    output.update(inContents, [&](const StagedFile &out) {
      out.rewrite(file, [&] { out.write(0, asBytes(*mapped)); });
    });
  }

  void updateRelocationMap(BundleOutput &output, const std::string &bundle, StringRef binaryName,
                           const MachOFile &old, const MachOFile &shrunk) {
    std::string inContents = relocationMapPath(old.architecture(), binaryName);
    std::string oldMap = bundle + "/Contents/" + inContents;
    if (!fs::exists(oldMap) || (request.keepsOnlyBacktraces && !isInPlace))
      return;
    hasChanged = true;
    newMaps.insert(inContents);
    if (isOfExecutable(old)) {
      diagnostics.note(
          shownTarget +
          ": the list of relocations is left out; only a library's dSYM needs it, to be merged");
      return output.leaveOut(inContents);
    }
    output.update(inContents, [&](const StagedFile &out) {
      out.rewrite(oldMap, [&] {
        RelocationMap map = readRelocationMap(oldMap);
        map.binaryPath = request.prefixMap.mapPath(map.binaryPath).value_or(map.binaryPath);
        out.write(0, rewriteRelocationMap(map, old, shrunk, request.keepsOnlyBacktraces).bytes());
      });
    });
  }

  ShrinkRequest request{options.engine.input.keepsOnlyBacktraces, options.engine.input.prefixMap,
                        options.allowsGrowth};
  std::optional<ShrinkOutcome> outcome;
  /// The relocation maps that were written anew, under Contents/.
  llvm::StringSet<> newMaps;
  /// The input is a dSYM or a separate debug file.
  bool isSeparate = false;
  /// The path and the size of the debug file, if the input was split.
  std::optional<std::pair<std::string, uint64_t>> splitOff;
};

} // namespace

void shrinkInput(const JobContext &context, const IndexInput &input) {
  ShrinkJob job(context, input);
  job.run();
  job.printSizes();
}

} // namespace dsymkit
