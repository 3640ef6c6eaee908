#pragma once

#include "cli/IndexJob.h"
#include "shrink/ShrinkRequest.h"

namespace dsymkit {

/// An IndexJob that rewrites the DWARF first, and can split a program from it.
class ShrinkJob final : public IndexJob {
public:
  using IndexJob::IndexJob;

  void printSizes();

protected:
  void indexElf(const MappedFile &input) override;
  RewrittenElf rewriteElf(std::unique_ptr<ElfImage> image) override;
  void indexFlatFile(const MappedFile &input) override;
  uint64_t writeSlice(const MachOFile &dsym, FileRegion out) override;
  void updateOtherFiles(BundleOutput &output, const std::string &bundle, StringRef binaryName,
                        Bytes before, Bytes after) override;
  void updateSharedFiles(BundleOutput &output, const std::string &bundle) override;

private:
  void mapPathsBelow(BundleOutput &output, const std::string &contents,
                     const std::string &inContents);
  std::optional<RewrittenElf> indexIfSmaller(const ElfImage &shrunk);
  void updateRelocationMap(BundleOutput &output, const std::string &bundle, StringRef binaryName,
                           const MachOFile &old, const MachOFile &shrunk);
  void split(const MappedFile &input);
  void splitAnotherName(const MappedFile &input, const std::string &earlier);
  std::string debugFileFor(const ElfFile &file, const std::string &program) const;
  void commitSplit(BundleOutput &program, StagedFile *debugFile);

  ShrinkRequest request{options.keepsOnlyBacktraces, options.prefixMap, options.allowsGrowth};
  std::optional<ShrinkOutcome> outcome;
  /// The path and the size of the debug file, if the input was split.
  std::optional<std::pair<std::string, uint64_t>> splitOff;
};

} // namespace dsymkit
