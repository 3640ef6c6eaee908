#include "compare/FactCounts.h"
#include "compare/Types.h"
#include "fs/InputWatch.h"
#include "support/Diagnostics.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>

using namespace dsymkit;
using namespace dsymkit::compare;
namespace po = boost::program_options;

namespace {

constexpr StringRef help = R"(usage: dsymkit-compare REFERENCE CANDIDATE

Compares what a debugger can learn from two dSYMs of one program, as bundles or flat files.
Make REFERENCE with `dsymutil --no-odr`. `dsymkit-link --compare` does both steps.

Options:
  --version   print the version and exit
  -h, --help  print this help and exit

Exit status: 0 they agree, 1 they differ, 2 usage or unreadable input.
)";

bool agree(const DebugFile &reference, const DebugFile &candidate, llvm::raw_ostream &out) {
  size_t faults = 0;
  for (const auto &[name, expected] : reference.images()) {
    auto found = candidate.images().find(name);
    if (found == candidate.images().end()) {
      out << "only the reference has " << name << "\n";
      ++faults;
      continue;
    }
    if (reference.images().size() > 1)
      out << name << ":\n";
    faults += compareFacts(expected, found->second, out);
    faults += compareTypes(*expected.dwarf, *found->second.dwarf, out);
  }
  for (const auto &[name, image] : candidate.images())
    if (!reference.images().contains(name)) {
      out << "only the candidate has " << name << "\n";
      ++faults;
    }
  return faults == 0;
}

int run(int argc, char **argv) {
  po::options_description flags;
  flags.add_options()("help,h", "")("version", "");
  auto style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::parsed_options parsed = po::command_line_parser(argc, argv).options(flags).style(style).run();
  po::variables_map given;
  po::store(parsed, given);
  if (!given.empty()) {
    llvm::outs() << (given.contains("help") ? help : "dsymkit-compare " DSYMKIT_VERSION "\n");
    return 0;
  }
  auto paths = po::collect_unrecognized(parsed.options, po::include_positional);
  if (paths.size() != 2)
    fail("expected two dSYMs; see dsymkit-compare --help");
  DebugFile reference(paths[0]);
  return agree(reference, DebugFile(paths[1]), llvm::outs()) ? 0 : 1;
}

} // namespace

int main(int argc, char **argv) try {
  int status = run(argc, argv);
  flushStandardOutput();
  return status;
} catch (const std::exception &error) {
  Diagnostics().error(describeFailure(error));
  return 2;
}
