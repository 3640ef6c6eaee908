#include "cli/CommandLine.h"
#include "driver/IndexJob.h"

using namespace dsymkit;

int main(int argc, char **argv) {
  return runCommand(Tool::Index, argc, argv, [](const Options &options) {
    return runJobs(options, [](const JobContext &context, const IndexInput &input) {
      IndexJob(context, input).run();
    });
  });
}
