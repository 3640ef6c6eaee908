#include "cli/IndexCommand.h"
#include "shrink/ElfShrink.h"
#include "shrink/MachOShrink.h"

#include "llvm/Support/FormatVariadic.h"

using namespace dsymkit;

namespace {

std::string describeSize(uint64_t bytes) {
  constexpr double kilobyte = 1e3;
  constexpr double megabyte = 1e6;
  auto size = double(bytes);
  return size < megabyte ? llvm::formatv("{0:F1} kB", size / kilobyte).str()
                         : llvm::formatv("{0:F2} MB", size / megabyte).str();
}

class ShrinkJob final : public IndexJob {
public:
  using IndexJob::IndexJob;

  void printSizes() {
    if (options.quiet)
      return;
    diagnostics.clearProgress();
    // With -o, standard output may be where the file went.
    bool isOutputTaken =
        options.output == "-" ||
        (options.output && llvm::sys::fs::equivalent(*options.output, "/dev/stdout"));
    llvm::raw_ostream &out = isOutputTaken ? llvm::errs() : llvm::outs();
    out << shownTarget() << ": " << describeSize(sizeBefore) << " -> " << describeSize(sizeAfter)
        << (hasDwarf && !hasNewDwarf ? " (shrunk already)\n" : "\n");
    out.flush();
  }

protected:
  ElfIndexReport rewriteElf(ElfImage &image, const ElfIndexRequest &given) override {
    hasDwarf = true;
    hasNewDwarf = shrinkElf(workers, image, options.keepsOnlyBacktraces, diagnostics);
    ElfIndexRequest request = given;
    request.wantsGdbIndex |= hasNewDwarf && image.file().hasContents(".gdb_index");
    return IndexJob::rewriteElf(image, request);
  }

  uint64_t writeSlice(const MachOFile &dsym, FileRegion out) override {
    Accelerator had =
        dsym.findSection("__DWARF", "__apple_names") ? Accelerator::Apple : Accelerator::Dwarf;
    ShrunkSlice slice =
        shrinkSlice(workers, dsym, options.keepsOnlyBacktraces,
                    options.wantsIndex ? options.accelerator.value_or(had) : Accelerator::None, out,
                    diagnostics);
    hasDwarf |= !dsym.dwarfSections().info.empty();
    hasNewDwarf |= slice.hasNewDwarf;
    return slice.size;
  }

  void leaveOutStaleFiles(BundleOutput &output) override {
    if (!hasNewDwarf)
      return;
    // It gives offsets in the old DWARF.
    constexpr const char *relocations = "Resources/Relocations";
    output.leaveOut(relocations);
    if (options.keepsOnlyBacktraces)
      output.leaveOut("Resources/Swift");
    else if (llvm::sys::fs::exists(path + "/Contents/" + relocations))
      diagnostics.note(shownTarget() + ": the list of relocations is left out; only a library's "
                                       "dSYM that is to be merged into a program's needs it");
  }

private:
  bool hasDwarf = false;
  bool hasNewDwarf = false;
};

} // namespace

int main(int argc, char **argv) {
  return runCommand(Tool::Shrink, argc, argv,
                    [](const std::string &path, const JobContext &context) {
                      ShrinkJob job(path, context);
                      job.run();
                      job.printSizes();
                    });
}
