#pragma once

#include "cli/LinkDiagnostics.h"
#include "link/Link.h"

namespace dsymkit {

enum class Wrap : uint8_t { Auto, Always, Never };

enum class LinkTask : uint8_t { Link, Update, DumpDebugMap, DumpSymbols, Help, Version };

struct LinkOptions {
  LinkTask task = LinkTask::Link;
  std::vector<std::string> inputs;
  std::string output;
  /// Empty for all.
  std::vector<std::string> architectures;
  std::string toolchain;
  /// The files of --allow and --disallow. At most one is given.
  std::string allowList, disallowList;
  EngineOptions engine;
  unsigned threads = 0;
  bool isFlat = false;
  bool fat64 = false;
  bool inputsAreYaml = false;
  bool discardsOutput = false;
  bool quiet = false;
  bool verbose = false;
  bool printsStatistics = false;
  bool verifies = false;
  bool compares = false;
  bool warningsAreErrors = false;
  std::vector<IgnoreRule> ignored;
  /// If it is empty, the trace goes beside the output.
  std::optional<std::string> timeTrace;

  Wrap wrap = Wrap::Auto;
  std::string dsymutil;
  /// The first flag given that only dsymutil can act on.
  std::string flagForDsymutil;
  /// With these two, dsymutil's output is what the user wants, and gets no new index.
  bool wantsAssembly = false;
  bool wantsPubSections = false;
  /// A signature covers every byte of the bundle, so nothing may change after it is made.
  bool signsBundle = false;
  /// The flags that a wrapped dsymutil gets: all but our own, known to us or not.
  std::vector<std::string> forwarded;

  /// Each as a warning shows it, perhaps with the flag that was meant.
  std::vector<std::string> unknownFlags;
};

/// Throws an Error for a command line that is wrong.
LinkOptions parseLinkOptions(std::span<const char *const> arguments);

std::string linkHelp();

} // namespace dsymkit
