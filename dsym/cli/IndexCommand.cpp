#include "cli/IndexCommand.h"

#include "cli/IndexSearch.h"
#include "fs/InputWatch.h"
#include "support/Platform.h"
#include "support/Unsupported.h"

#include "llvm/Support/raw_ostream.h"

namespace dsymkit {
namespace {

/// False if any failed.
bool runJobs(const IndexOptions &options, RunJob runJob) {
  Diagnostics diagnostics(options.quiet);
  Workers workers(options.threads);
  bool succeeded = true;
  auto attempt = [&](const std::string &path, bool mayPassOver, llvm::function_ref<void()> work) {
    try {
      withContext(path, work);
    } catch (const Error &error) {
      std::string cause = describeFailure(error);
      if (mayPassOver && dynamic_cast<const Unsupported *>(&error) && cause == error.what()) {
        diagnostics.note(cause + "; it is left as it is");
      } else {
        diagnostics.error(cause);
        succeeded = false;
      }
    }
    // What happens to these files from now on is nothing to the next job. With --output, though, no
    // job may write over an input of any other.
    options.output ? stopCheckingInputs() : forgetInputs();
  };
  for (const std::string &argument : options.inputs) {
    std::vector<IndexInput> inputs;
    diagnostics.progress("looking for debug info");
    attempt(argument, false, [&] { inputs = inputsOf(argument, options); });
    for (const IndexInput &input : inputs)
      attempt(input.path, input.wasFound && !options.warningsAreErrors,
              [&] { runJob(input, {options, workers, diagnostics}); });
  }
  diagnostics.clearProgress();
  return succeeded;
}

} // namespace

int runCommand(Tool tool, int argc, const char *const *argv, RunJob runJob) {
  constexpr int failed = 1;
  constexpr int misused = 2;
  tuneAllocator();
  std::optional<IndexOptions> options;
  try {
    options = parseIndexOptions(tool, argc, argv);
    llvm::outs() << options->information;
    bool succeeded = !options->information.empty() || runJobs(*options, runJob);
    flushStandardOutput();
    return succeeded ? 0 : failed;
  } catch (const std::exception &error) {
    Diagnostics().error(error.what() +
                        (options ? "" : "; see " + std::string(nameOf(tool)) + " --help"));
    return options ? failed : misused;
  }
}

} // namespace dsymkit
