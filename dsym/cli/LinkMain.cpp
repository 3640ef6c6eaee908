#include "bundle/Bundle.h"
#include "cli/LinkComparison.h"
#include "cli/LinkFolders.h"
#include "cli/LinkInput.h"
#include "cli/LinkJob.h"
#include "cli/LinkReports.h"
#include "fs/InputWatch.h"
#include "macho/DsymLayout.h"
#include "support/Platform.h"

#include "llvm/Support/TimeProfiler.h"

using namespace dsymkit;

namespace {

void startTimeTrace(const LinkOptions &options) {
  std::string path = timeTracePath(options);
  for (const std::string &argument : options.inputs)
    if (std::string output = outputFor(argument, options);
        path == output || llvm::sys::fs::equivalent(path, output))
      fail("cannot write the trace to '" + path + "': the dSYM goes there");
  // The trace is written last. A path that cannot take it should stop the run before the link.
  BundleOutput(path, /*isFlat=*/true).stageDwarf("");
  llvm::timeTraceProfilerInitialize(/*TimeTraceGranularity=*/0, "dsymkit-link");
}

void writeTimeTrace(const LinkOptions &options) {
  llvm::SmallString<0> json;
  llvm::raw_svector_ostream stream(json);
  llvm::timeTraceProfilerWrite(stream);
  llvm::timeTraceProfilerCleanup();
  BundleOutput output(timeTracePath(options), /*isFlat=*/true);
  output.stageDwarf("").write(0, asBytes(json));
  output.commit();
}

void dump(const Workers &workers, const std::string &argument, const LinkOptions &options,
          LinkDiagnostics &diagnostics) {
  for (const std::string &file : filesOf(argument)) {
    if (options.task == LinkTask::DumpSymbols)
      printSymbols(file, options);
    else
      printDebugMaps(workers, file, options, diagnostics);
  }
  checkInputsUnchanged();
}

/// False if a part of a folder failed, which has been reported. Other failures throw.
bool runOnInputs(const LinkOptions &options, LinkDiagnostics &diagnostics) {
  llvm::TimeTraceScope trace("dsymkit-link");
  Workers workers(options.threads);
  bool isUpdate = options.task == LinkTask::Update;
  bool succeeded = true;
  for (const std::string &argument : options.inputs) {
    if (options.task != LinkTask::Link && !isUpdate)
      dump(workers, argument, options, diagnostics);
    else if (isUpdate && llvm::sys::fs::is_directory(argument) && !isDsymBundle(argument))
      succeeded &= updateFolder(workers, withoutTrailingSlashes(argument), options, diagnostics);
    else if (isXcodeArchive(argument))
      succeeded &= completeArchive(workers, withoutTrailingSlashes(argument), options, diagnostics);
    else
      makeDsym(workers, argument, options, diagnostics);
  }
  return succeeded;
}

int run(std::span<const char *const> arguments) {
  LinkOptions options = parseLinkOptions(arguments);
  if (options.task == LinkTask::Help || options.task == LinkTask::Version) {
    llvm::outs() << (options.task == LinkTask::Help ? linkHelp()
                                                    : "dsymkit-link " DSYMKIT_VERSION "\n");
    return 0;
  }
  if (options.compares)
    return compareWithDsymutil(arguments, options);
  LinkDiagnostics diagnostics(options.quiet, options.verbose, options.ignored);
  for (const std::string &flag : options.unknownFlags)
    diagnostics.warning({WarningId::UnknownOption, "ignoring unknown option: " + flag});
  if (options.timeTrace)
    startTimeTrace(options);
  bool succeeded = false;
  auto work = [&] { succeeded = runOnInputs(options, diagnostics); };
  // A signature covers the whole bundle, so under --codesign each link needs the last one's result.
  if (options.task == LinkTask::Link && options.inputs.size() > 1 && !options.signsBundle)
    BundleOutput::commitTogether(options.output, work);
  else
    work();
  if (options.timeTrace)
    writeTimeTrace(options);
  return !succeeded || (options.warningsAreErrors && diagnostics.warningCount() > 0);
}

} // namespace

int main(int argc, char **argv) {
  tuneAllocator();
  try {
    int status = run({argv + 1, argv + argc});
    flushStandardOutput();
    return status;
  } catch (const std::bad_alloc &) {
    Diagnostics().error("out of memory");
  } catch (const std::exception &error) {
    Diagnostics().error(describeFailure(error));
  }
  return 1;
}
