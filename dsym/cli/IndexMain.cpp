#include "cli/IndexCommand.h"

using namespace dsymkit;

int main(int argc, char **argv) {
  return runCommand(
      Tool::Index, argc, argv,
      [](const std::string &path, const JobContext &context) { IndexJob(path, context).run(); });
}
