#pragma once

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
  bool warningsAreErrors = false;
  /// If it is empty, the trace goes beside the output.
  std::optional<std::string> timeTrace;

  Wrap wrap = Wrap::Auto;
  std::string dsymutil;
  /// The first flag given that only dsymutil can act on.
  std::string flagForDsymutil;
  /// With these two, dsymutil's output is what the user wants, and gets no new index.
  bool wantsAssembly = false;
  bool wantsPubSections = false;
  /// The flags that a wrapped dsymutil gets.
  std::vector<std::string> forwarded;

  std::vector<std::string> unknownFlags;
};

/// Throws an Error for a command line that is wrong.
LinkOptions parseLinkOptions(std::span<const char *const> arguments);

std::string linkHelp();

} // namespace dsymkit
