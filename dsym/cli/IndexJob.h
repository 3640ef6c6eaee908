#pragma once

#include "bundle/Bundle.h"
#include "cli/IndexOptions.h"
#include "fs/MappedFile.h"
#include "reindex/ElfReindex.h"
#include "reindex/MachOReindex.h"
#include "support/Diagnostics.h"

namespace dsymkit {

/// What all the inputs of one command have in common.
struct JobContext {
  const IndexOptions &options;
  const Workers &workers;
  Diagnostics &diagnostics;
};

/// Does what the options ask to an ELF file, a dSYM bundle, or the Mach-O file of one.
class IndexJob {
public:
  IndexJob(const std::string &path, const JobContext &context);
  IndexJob(const IndexJob &) = delete;
  IndexJob &operator=(const IndexJob &) = delete;
  virtual ~IndexJob() = default;

  void run();

protected:
  // The steps to which dsymkit-shrink adds.
  virtual ElfIndexReport rewriteElf(ElfImage &image, const ElfIndexRequest &request);
  virtual uint64_t writeSlice(const MachOFile &dsym, FileRegion out);
  /// After the Mach-O files of a bundle are staged, and before its other files are.
  virtual void leaveOutStaleFiles(BundleOutput &) {}

  std::string shownTarget() const { return options.output.value_or(path); }
  void warn(WarningId id, const Twine &cause) {
    diagnostics.warning(Warning(id, cause).about(shownTarget()));
  }

  const std::string &path;
  const IndexOptions &options;
  const Workers &workers;
  Diagnostics &diagnostics;
  /// Of the ELF or Mach-O files.
  uint64_t sizeBefore = 0, sizeAfter = 0;

private:
  void indexElf(const MappedFile &input);
  void describeIndex(const ElfFile &file, const ElfIndexReport &report);
  void indexBundle();
  /// False if the target already has these bytes.
  bool indexMachO(const MappedFile &input, const StagedFile &out);
  Accelerator acceleratorFor(const MachOFile &dsym);

  bool isInPlace;
  std::string target;
};

} // namespace dsymkit
