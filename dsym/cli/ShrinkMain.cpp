#include "cli/IndexCommand.h"
#include "cli/ShrinkJob.h"

using namespace dsymkit;

int main(int argc, char **argv) {
  return runCommand(Tool::Shrink, argc, argv,
                    [](const IndexInput &input, const JobContext &context) {
                      ShrinkJob job(input, context);
                      job.run();
                      job.printSizes();
                    });
}
