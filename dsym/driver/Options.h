// What a command line asks for. cli/Flags.cpp says which flag sets each field.
#pragma once

#include "link/Link.h"
#include "reindex/ElfReindex.h"
#include "size/Report.h"

namespace dsymkit {

/// dsymkit-shrink is dsymkit-index with one more step, so the two share most of their code.
enum class Tool : uint8_t { Link, Index, Shrink, Size };

/// Only dsymkit-link has the last three.
enum class Task : uint8_t { Default, Help, Version, Update, DumpDebugMap, DumpSymbols };

enum class Wrap : uint8_t { Auto, Always, Never };

enum class ReportFormat : uint8_t { Text, Json, Html };

/// In bytes, or in percent of the base.
struct SizeLimit {
  double amount;
  bool isPercent;
};

/// A path or a name is empty if it was not given.
struct Options {
  Tool tool = Tool::Link;
  /// The command line, without the program's name.
  llvm::ArrayRef<const char *> arguments;
  Task task = Task::Default;
  std::vector<std::string> inputs;
  std::string output;
  EngineOptions engine;
  unsigned threads = 0;
  bool quiet = false;
  bool warningsAreErrors = false;

  // dsymkit-link.
  /// Empty for all.
  std::vector<std::string> architectures;
  std::string toolchain;
  /// The files of --allow and --disallow. At most one is given.
  std::string allowList, disallowList;
  bool isFlat = false;
  bool fat64 = false;
  bool inputsAreYaml = false;
  bool discardsOutput = false;
  bool verbose = false;
  bool printsStatistics = false;
  bool verifies = false;
  bool compares = false;
  std::vector<IgnoreRule> ignored;
  /// If it is empty, the trace goes beside the output.
  std::optional<std::string> timeTrace;
  /// Each as a warning shows it, perhaps with the flag that was meant.
  std::vector<std::string> unknownFlags;

  // dsymkit-link, when it hands the link to dsymutil.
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

  // dsymkit-index and dsymkit-shrink.
  ElfIndexRequest index;
  std::optional<Compression> compression;
  /// Where --split puts its `.build-id` folder.
  std::string debugFolder;
  bool splits = false;
  bool allowsInPlace = false;
  bool allowsGrowth = false;
  bool allowsNoDebugInfo = false;

  // dsymkit-size.
  std::string base;
  sizes::GroupBy groupBy = sizes::GroupBy::Entity;
  ReportFormat format = ReportFormat::Text;
  size_t top = 20;
  std::optional<SizeLimit> maxSize, maxGrowth;

  void needDsymutil(StringRef flag) {
    if (flagForDsymutil.empty())
      flagForDsymutil = flag;
  }

  /// A flag that only our engine can act on, so neither dsymutil nor --update. Empty for none.
  StringRef flagForEngine() const {
    return engine.input.keepsOnlyBacktraces ? "--only-backtraces"
           : engine.input.prefixMap.empty() ? ""
                                            : "--prefix-map";
  }

  Diagnostics makeDiagnostics() const {
    using enum Diagnostics::WarningStyle;
    return Diagnostics(quiet, tool != Tool::Link ? Plain : verbose ? WithId : Joined, ignored);
  }
};

/// What all the jobs of one command have in common.
struct JobContext {
  const Options &options;
  const Workers &workers;
  Diagnostics &diagnostics;
};

} // namespace dsymkit
