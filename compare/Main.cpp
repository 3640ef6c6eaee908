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

constexpr StringRef help = R"(usage: dsymkit-compare [OPTION...] REFERENCE CANDIDATE

Compares what a debugger can learn from two dSYMs of one program, as bundles or flat files.
Make REFERENCE with `dsymutil --no-odr`. `dsymkit-link --compare` does both steps.

Options:
  --excuse-dsymutil  pass what dsymutil loses or misplaces, and set modules' types aside
  --version          print the version and exit
  -h, --help         print this help and exit

Exit status: 0 they agree, 1 they differ, 2 usage or unreadable input,
3 with --excuse-dsymutil, they differ only in the types of modules.
)";

int exitStatusOf(const Differences &all, llvm::raw_ostream &out) {
  constexpr int onlyModuleTypesDiffer = 3;
  if (all.gains > 0)
    out << "Not counted as faults: " << all.gains
        << " where the candidate keeps what dsymutil loses or misplaces\n";
  if (all.inModuleTypes > 0)
    out << "Not judged: " << all.inModuleTypes
        << " in the types of modules, which dsymutil merges by name even under --no-odr\n";
  if (all.faults > 0)
    return 1;
  return all.inModuleTypes > 0 ? onlyModuleTypesDiffer : 0;
}

int compareFiles(const DebugFile &reference, const DebugFile &candidate, bool excusesDsymutil,
                 llvm::raw_ostream &out) {
  Differences all;
  size_t pairs = 0;
  auto add = [&](const Differences &more) {
    all.faults += more.faults;
    all.gains += more.gains;
    all.inModuleTypes += more.inModuleTypes;
    all.hasCode |= more.hasCode;
  };
  for (const auto &[name, expected] : reference.images()) {
    auto found = candidate.images().find(name);
    if (found == candidate.images().end()) {
      out << "only the reference has " << name << "\n";
      ++all.faults;
      continue;
    }
    ++pairs;
    if (reference.images().size() > 1)
      out << name << ":\n";
    auto excuses = excusesDsymutil ? std::make_unique<Excuses>(expected, found->second) : nullptr;
    add(compareFacts(expected, found->second, excuses.get(), out));
    add(compareTypes(*expected.dwarf, *found->second.dwarf, excuses.get(), out));
  }
  for (const auto &[name, image] : candidate.images())
    if (!reference.images().contains(name)) {
      out << "only the candidate has " << name << "\n";
      ++all.faults;
    }
  if (!all.hasCode && pairs > 0)
    fail("the reference describes no code or data, so there is nothing to compare");
  return exitStatusOf(all, out);
}

int run(int argc, char **argv) {
  po::options_description flags;
  flags.add_options()("help,h", "")("version", "")("excuse-dsymutil", "");
  auto style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::parsed_options parsed = po::command_line_parser(argc, argv).options(flags).style(style).run();
  po::variables_map given;
  po::store(parsed, given);
  if (given.contains("help") || given.contains("version")) {
    llvm::outs() << (given.contains("help") ? help : "dsymkit-compare " DSYMKIT_VERSION "\n");
    return 0;
  }
  auto paths = po::collect_unrecognized(parsed.options, po::include_positional);
  if (paths.size() != 2)
    fail("expected two dSYMs; see dsymkit-compare --help");
  DebugFile reference(paths[0]);
  return compareFiles(reference, DebugFile(paths[1]), given.contains("excuse-dsymutil"),
                      llvm::outs());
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
