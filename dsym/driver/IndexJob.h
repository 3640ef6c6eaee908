#pragma once

#include "bundle/Bundle.h"
#include "driver/Options.h"
#include "reindex/MachOReindex.h"

namespace dsymkit {

/// A file or a dSYM to work on.
struct IndexInput {
  std::string path;
  /// Empty for a run in place.
  std::string output;
  /// It was found in a folder, and not named by the user.
  bool wasFound = false;
};

using RunJob = llvm::function_ref<void(const JobContext &context, const IndexInput &input)>;

/// Runs a job for each input of the command line, and for each file in a folder, and returns the
/// exit status. An input that fails is reported, and the others go on.
int runJobs(const Options &options, RunJob runJob);

/// The job of dsymkit-shrink.
void shrinkInput(const JobContext &context, const IndexInput &input);

bool isStaticArchive(Bytes file);

/// Does what the options ask to an ELF file, a dSYM bundle, or the Mach-O file of one.
class IndexJob : protected JobContext {
public:
  IndexJob(const JobContext &context, const IndexInput &input);
  IndexJob(const IndexJob &) = delete;
  IndexJob &operator=(const IndexJob &) = delete;
  virtual ~IndexJob() = default;

  void run();

protected:
  /// An ELF file that is ready to be written.
  struct RewrittenElf {
    std::unique_ptr<ElfImage> image;
    ElfIndexReport report{};
    /// More has changed than the compression.
    bool isIndexNew = false;
  };

  // The steps to which dsymkit-shrink adds.
  virtual void indexElf(const MappedFile &input);
  virtual RewrittenElf rewriteElf(std::unique_ptr<ElfImage> image);
  virtual void indexFlatFile(const MappedFile &input);
  virtual uint64_t writeSlice(const MachOFile &dsym, FileRegion out);
  /// After a Mach-O file of `bundle` is staged, and before the bundle's other files are.
  virtual void updateOtherFiles(BundleOutput &, const std::string & /*bundle*/,
                                StringRef /*binaryName*/, Bytes /*before*/, Bytes /*after*/) {}

  /// After all of those.
  virtual void updateSharedFiles(BundleOutput &, const std::string & /*bundle*/) {}

  /// Indexes the image, and then compresses it. `renewsGdbIndex` keeps a .gdb_index valid.
  RewrittenElf indexImage(std::unique_ptr<ElfImage> image, bool renewsGdbIndex = false);
  void describeIndex(const RewrittenElf &rewritten);
  /// `files` are the Mach-O files of `bundle` that are to change.
  void indexBundle(const std::string &bundle, const std::vector<std::string> &files,
                   const std::string &newBundle);
  /// Has `fill` write the new ELF file, and puts that in place, after its `debugFile` if it has
  /// one.
  void writeElfFile(llvm::function_ref<void(const StagedFile &)> fill,
                    StagedFile *debugFile = nullptr);
  void showStage(StringRef verb) const;
  void warn(WarningId id, const Twine &cause) {
    diagnostics.warning(Warning(id, cause).about(shownTarget));
  }

  const std::string &path;
  const bool isInPlace;
  /// The output as the user spelled it, and with an input's symbolic links followed.
  const std::string shownTarget, target;
  /// Of the ELF or Mach-O files.
  uint64_t sizeBefore = 0, sizeAfter = 0;
  /// Whether any of those differs from its input.
  bool hasChanged = false;

private:
  /// Call it just before the output is committed.
  void requireNoWarnings() const;
  /// Returns the new file.
  MappedFile indexMachO(const std::string &file, const MappedFile &input, const StagedFile &out);
  Accelerator acceleratorFor(const MachOFile &dsym);

  bool wasFound;
  unsigned earlierWarnings;
};

} // namespace dsymkit
