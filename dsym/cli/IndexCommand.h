#pragma once

#include "cli/IndexJob.h"

namespace dsymkit {

using RunJob = llvm::function_ref<void(const IndexInput &input, const JobContext &context)>;

/// Runs a job for each input of the command line, and for each file in a folder, and returns the
/// exit status. An input that fails is reported, and the others go on.
int runCommand(Tool tool, int argc, const char *const *argv, RunJob runJob);

} // namespace dsymkit
