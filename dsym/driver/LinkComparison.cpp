#include "driver/LinkTasks.h"
#include "driver/Programs.h"

#include "llvm/Support/FormatVariadic.h"

namespace dsymkit {
namespace {

constexpr int factsDiffer = 2;
/// An exit status of dsymkit-compare.
constexpr int onlyModuleTypesDiffer = 3;

void checkOptions(const Options &options) {
  if (options.inputs.size() != 1 || options.inputs[0] == "-")
    fail("--compare takes one input file");
  std::string output = outputFor(options.inputs[0], options);
  fs::file_status target;
  bool isStream = output == "-" || (!fs::status(output, target) && fs::is_other(target));
  if (options.task != Task::Default || options.discardsOutput || options.wantsAssembly || isStream)
    fail("--compare needs a link that writes a new dSYM to disk");
  if (StringRef flag = options.flagForEngine(); !flag.empty())
    fail("cannot use --compare with " + flag + ": dsymutil has no such flag");
}

/// In a process of its own, to be measured as dsymutil is.
Outcome linkWithOurs(llvm::ArrayRef<const char *> arguments, Diagnostics &diagnostics) {
  std::string self = ownPath();
  std::vector<StringRef> command{self};
  llvm::copy_if(arguments, std::back_inserter(command),
                [](StringRef word) { return word != "--compare" && word != "-compare"; });
  diagnostics.progress("linking");
  Outcome outcome = runProgram(command, Stream::Errors);
  diagnostics.clearProgress();
  llvm::errs() << outcome.text;
  return outcome;
}

struct Cost {
  Cost(const Outcome &link, const std::string &dwarfFile)
      : seconds(link.seconds), memory(link.peakMemory) {
    check(fs::file_size(dwarfFile, size), "cannot read '" + dwarfFile + "'");
  }

  double seconds;
  uint64_t memory;
  uint64_t size = 0;
};

void printCosts(llvm::raw_ostream &out, const Cost &ours, const Cost &theirs) {
  constexpr double mebibyte = 1 << 20;
  out << llvm::formatv("{0,-12} {1,11} {2,14} {3,20}\n", "", "time", "peak memory", "size");
  for (auto [name, cost] : {std::pair("dsymkit-link", ours), std::pair("dsymutil", theirs)})
    out << llvm::formatv("{0,-12} {1,9:F3} s {2,10:F1} MiB {3,14:N} bytes\n", name, cost.seconds,
                         cost.memory / mebibyte, cost.size);
  out << llvm::formatv("{0:F1} times as fast, in {1:P0} of the memory and {2:P0} of the size\n",
                       theirs.seconds / ours.seconds, double(ours.memory) / theirs.memory,
                       double(ours.size) / theirs.size);
}

} // namespace

int compareWithDsymutil(const Options &options) {
  checkOptions(options);
  std::string comparer = findSibling("dsymkit-compare");
  Options peer = options;
  peer.dsymutil = findDsymutil(options);
  std::string input = filesOf(options.inputs[0]).front();

  // The reference shares no types, so that it cannot confuse two. It comes first, and so both timed
  // links find the objects in the page cache. Its warnings would only repeat the next run's.
  ScratchFolder scratch;
  std::string reference = scratch.pathOf("reference.dSYM");
  Options unshared = peer;
  unshared.forwarded.emplace_back("--no-odr");
  Diagnostics silent(/*quiet=*/true);
  Diagnostics diagnostics = options.makeDiagnostics();
  diagnostics.progress("running dsymutil --no-odr");
  runDsymutil(unshared, input, reference, silent);

  std::string theirDsym = scratch.pathOf("dsymutil.dSYM");
  Outcome theirLink = runDsymutil(peer, input, theirDsym, diagnostics);
  Outcome ourLink = linkWithOurs(options.arguments, diagnostics);
  if (ourLink.status != 0)
    return ourLink.status;

  // The user's bundle may hold other programs too.
  std::string theirs = options.isFlat ? theirDsym : dwarfFilesIn(theirDsym).front();
  std::string ours = outputFor(options.inputs[0], options);
  if (!options.isFlat)
    ours = dwarfFileOf(ours, filename(input));
  printCosts(llvm::outs(), {ourLink, ours}, {theirLink, theirs});
  llvm::outs() << "\nAgainst '" << peer.dsymutil << " --no-odr':\n";
  flushStandardOutput();

  auto compareWith = [&](StringRef flag, const std::string &other) {
    diagnostics.progress("comparing");
    llvm::SmallVector<StringRef> command{comparer, flag, "--", other, ours};
    llvm::erase(command, "");
    Outcome facts = runProgram(command, Stream::Output);
    diagnostics.clearProgress();
    llvm::outs() << facts.text;
    flushStandardOutput();
    if (facts.status > 1 && facts.status != onlyModuleTypesDiffer)
      fail("'" + ours + "' was written, but could not be compared");
    return facts.status;
  };
  int status = compareWith("--excuse-dsymutil", reference);
  if (status == onlyModuleTypesDiffer) {
    // dsymutil vouches for all the rest, and a link that shares nothing cannot confuse two types.
    unshared.output = scratch.pathOf("unshared.dSYM");
    unshared.engine.input.sharesTypes = false;
    unshared.engine.typesToExplain.clear();
    unshared.engine.reportsOdr = unshared.printsStatistics = unshared.verifies = false;
    unshared.quiet = true;
    Diagnostics repeated = unshared.makeDiagnostics();
    diagnostics.progress("linking with --no-odr");
    makeDsym({unshared, Workers(options.threads), repeated}, input);
    diagnostics.clearProgress();
    llvm::outs() << "\nAgainst 'dsymkit-link --no-odr', which shares no types:\n";
    flushStandardOutput();
    status = compareWith("", unshared.output);
  }
  return status == 0 ? 0 : factsDiffer;
}

} // namespace dsymkit
