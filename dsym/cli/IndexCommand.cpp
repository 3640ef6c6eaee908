#include "cli/IndexCommand.h"

#include "cli/IndexSearch.h"
#include "fs/InputWatch.h"
#include "support/Platform.h"

#include "llvm/Support/raw_ostream.h"

namespace dsymkit {
namespace {

/// False if any failed.
bool runJobs(const IndexOptions &options, RunJob runJob) {
  Diagnostics diagnostics(options.quiet);
  Workers workers(options.threads);
  bool succeeded = true;
  auto attempt = [&](const std::string &path, llvm::function_ref<void()> work) {
    try {
      withContext(path, work);
    } catch (const Error &error) {
      diagnostics.error(describeFailure(error));
      succeeded = false;
    }
  };
  for (const std::string &input : options.inputs) {
    std::vector<std::string> files;
    attempt(input, [&] { files = filesToIndex(input, options); });
    for (const std::string &file : files)
      attempt(file, [&] { runJob(file, {options, workers, diagnostics}); });
  }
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
