#include "bundle/Bundle.h"
#include "cli/CommandLine.h"
#include "driver/LinkTasks.h"
#include "fs/InputWatch.h"

#include "llvm/Support/TimeProfiler.h"

using namespace dsymkit;

namespace {

void startTimeTrace(const Options &options) {
  std::string path = timeTracePath(options);
  for (const std::string &argument : options.inputs)
    if (std::string output = outputFor(argument, options);
        path == output || fs::equivalent(path, output))
      fail("cannot write the trace to '" + path + "': the dSYM goes there");
  // The trace is written last. A path that cannot take it should stop the run before the link.
  BundleOutput(path, /*isFlat=*/true).stageDwarf("");
  llvm::timeTraceProfilerInitialize(/*TimeTraceGranularity=*/0, "dsymkit-link");
}

void writeTimeTrace(const Options &options) {
  llvm::SmallString<0> json;
  llvm::raw_svector_ostream stream(json);
  llvm::timeTraceProfilerWrite(stream);
  llvm::timeTraceProfilerCleanup();
  BundleOutput output(timeTracePath(options), /*isFlat=*/true);
  output.stageDwarf("").write(0, asBytes(json));
  output.commit();
}

void dump(const JobContext &context, const std::string &argument) {
  for (const std::string &file : filesOf(argument)) {
    if (context.options.task == Task::DumpSymbols)
      printSymbols(file, context.options);
    else
      printDebugMaps(context, file);
  }
  checkInputsUnchanged();
}

/// False if a part of a folder failed, which has been reported. Other failures throw.
bool runOnInputs(const Options &options, Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("dsymkit-link");
  Workers workers(options.threads);
  JobContext context{options, workers, diagnostics};
  bool isUpdate = options.task == Task::Update;
  bool succeeded = true;
  for (const std::string &argument : options.inputs) {
    if (options.task != Task::Default && !isUpdate)
      dump(context, argument);
    else if (isUpdate && fs::is_directory(argument) && !isDsymBundle(argument))
      succeeded &= updateFolder(context, withoutTrailingSlashes(argument));
    else if (isXcodeArchive(argument))
      succeeded &= completeArchive(context, withoutTrailingSlashes(argument));
    else
      makeDsym(context, argument);
  }
  return succeeded;
}

int run(const Options &options) {
  if (options.compares)
    return compareWithDsymutil(options);
  Diagnostics diagnostics = options.makeDiagnostics();
  for (const std::string &flag : options.unknownFlags)
    diagnostics.warning({WarningId::UnknownOption, "ignoring unknown option: " + flag});
  if (options.timeTrace)
    startTimeTrace(options);
  bool succeeded = false;
  auto work = [&] { succeeded = runOnInputs(options, diagnostics); };
  // A signature covers the whole bundle, so under --codesign each link needs the last one's result.
  if (options.task == Task::Default && options.inputs.size() > 1 && !options.signsBundle)
    BundleOutput::commitTogether(options.output, work);
  else
    work();
  if (options.timeTrace)
    writeTimeTrace(options);
  return !succeeded || (options.warningsAreErrors && diagnostics.warningCount() > 0);
}

} // namespace

int main(int argc, char **argv) { return runCommand(Tool::Link, argc, argv, run); }
