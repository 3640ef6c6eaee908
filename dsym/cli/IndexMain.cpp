#include "cli/IndexCommand.h"

using namespace dsymkit;

int main(int argc, char **argv) {
  return runCommand(
      Tool::Index, argc, argv,
      [](const IndexInput &input, const JobContext &context) { IndexJob(input, context).run(); });
}
