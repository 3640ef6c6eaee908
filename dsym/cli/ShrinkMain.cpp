#include "cli/CommandLine.h"
#include "driver/IndexJob.h"

using namespace dsymkit;

int main(int argc, char **argv) {
  return runCommand(Tool::Shrink, argc, argv,
                    [](const Options &options) { return runJobs(options, shrinkInput); });
}
