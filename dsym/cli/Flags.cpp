#include "cli/CommandLine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

using Text = const std::string &;
using Action = Flag::Action;
using Names = std::vector<StringRef>;

constexpr unsigned maxThreads = 1024;

/// The position of `value` among `names`.
size_t choose(StringRef value, const Names &names) {
  for (auto [number, name] : llvm::enumerate(names))
    if (name.equals_insensitive(value))
      return number;
  throw WrongValue("one of " + llvm::join(names, ", "));
}

uint64_t numberUpTo(StringRef value, uint64_t highest) {
  uint64_t number = 0;
  if (value.getAsInteger(10, number) || number > highest)
    throw WrongValue("a number between 0 and " + std::to_string(highest));
  return number;
}

SizeLimit parseLimit(StringRef value, bool mayBePercent) {
  constexpr std::pair<StringRef, double> units[] = {
      {"", 1},     {"B", 1},   {"%", 1},    {"k", 1e3},       {"kB", 1e3},      {"M", 1e6},
      {"MB", 1e6}, {"G", 1e9}, {"GB", 1e9}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
  StringRef unit = value.trim().ltrim("0123456789.");
  StringRef digits = value.trim().drop_back(unit.size());
  double amount = 0;
  if (!digits.empty() && !digits.getAsDouble(amount) && (mayBePercent || unit.trim() != "%"))
    for (auto [name, factor] : units)
      if (unit.trim().equals_insensitive(name))
        return {amount * factor, name == "%"};
  throw WrongValue(std::string("a size such as 1500, 2.5MB or 4GiB") +
                   (mayBePercent ? ", or a percentage" : ""));
}

// The actions that many flags have.

template <typename T> Action set(T &field, T value) {
  return [&field, value](Text) { field = value; };
}
Action store(std::string &field) {
  return [&field](Text value) { field = value; };
}
Action append(std::vector<std::string> &list) {
  return [&list](Text value) { list.push_back(value); };
}
template <typename T> Action number(T &field, uint64_t highest) {
  return [&field, highest](Text value) { field = numberUpTo(value, highest); };
}
/// `names` are in the order of T's values.
template <typename T> Action choice(T &field, Names names) {
  return [&field, names = std::move(names)](Text value) { field = T(choose(value, names)); };
}

// The actions of single flags.

void setAccelerator(Options &options, Text value) {
  constexpr std::optional<Accelerator> kinds[] = {
      Accelerator::Dwarf, Accelerator::Apple, Accelerator::None, {}, {}};
  options.engine.accelerator = kinds[choose(value, {"Dwarf", "Apple", "None", "Default", "Pub"})];
  options.wantsPubSections = StringRef(value).equals_insensitive("Pub");
  if (options.wantsPubSections)
    options.needDsymutil("--accelerator Pub");
}

void addArchitecture(Options &options, Text value) {
  if (value != "all" && value != "*" && !Architecture::isKnownName(value))
    fail("unsupported cpu architecture: '" + value + "'");
  options.architectures.push_back(value);
}

void addModulePrefix(Options &options, Text value) {
  auto [from, to] = StringRef(value).split('=');
  options.engine.input.modulePrefixes.emplace_back(from, to);
}

void setVerification(Options &options, Text value) {
  // The link checks all the input that it reads, whatever the mode.
  constexpr size_t firstForOutput = 2;
  options.verifies = choose(value, {"none", "input", "output", "all", "auto"}) >= firstForOutput;
}

void setReproducer(Options &options, Text value) {
  if (choose(value, {"GenerateOnExit", "GenerateOnCrash", "Off"}) == 0)
    options.needDsymutil("--reproducer GenerateOnExit");
}

void addResource(Options &options, Text value) {
  namespace path = llvm::sys::path;
  auto [source, given] = StringRef(value).split('=');
  if (source.empty() || given.empty())
    fail("'" + value + "' is not of the form SOURCE=DESTINATION");
  llvm::SmallString<128> destination = given;
  path::remove_dots(destination, /*remove_dot_dot=*/true);
  if (path::is_absolute(destination) || (!destination.empty() && *path::begin(destination) == ".."))
    fail("'" + given + "' is outside the bundle's Resources folder");
  std::erase_if(options.engine.resources, [&](const EmbeddedResource &earlier) {
    return earlier.destination == destination;
  });
  options.engine.resources.push_back({source.str(), std::string(destination)});
}

void setCompression(Options &options, Text value) {
  constexpr Compression formats[] = {Compression::Zlib, Compression::Zstd, Compression::None};
  options.compression = formats[choose(value, {"zlib", "zstd", "none"})];
}

void setGdbIndexVersion(Options &options, Text value) {
  options.index.wantsGdbIndex = true;
  options.index.namesMainForGdb = choose(value, {"8", "9"}) == 1;
}

void setTables(Options &options, Text value) {
  bool isApple = choose(value, {"dwarf", "apple"}) == 1;
  options.engine.accelerator = isApple ? Accelerator::Apple : Accelerator::Dwarf;
}

} // namespace

std::vector<Flag> listFlags(Options &options) {
  using enum Flag::Taker;
  EngineOptions &engine = options.engine;
  InputOptions &input = engine.input;
  auto call = [&](auto action) { return std::bind_front(action, std::ref(options)); };
  // clang-format off
  return {
    {"out,o", "PATH", Link, "write to PATH; with --flat, - is standard output",
     store(options.output)},
    {"output,o", "PATH", Index | Shrink,
     "write to PATH, a folder for a folder; leave the input as it is", store(options.output)},
    {"flat,f", "", Link | Dsymutil, "write one file, INPUT.dwarf, and no bundle",
     set(options.isFlat, true)},
    {"arch", "ARCH", Link | Dsymutil, "link only this architecture; may be repeated",
     call(addArchitecture)},
    {"accelerator", "KIND", Link | Dsymutil, "the index: Dwarf, Apple, None, Default or Pub",
     call(setAccelerator)},
    {"num-threads,j", "N", Link | Dsymutil, "threads to use; 0, the default, for one per core",
     number(options.threads, maxThreads)},
    {"no-odr", "", Link | Dsymutil, "do not share types between units",
     set(input.sharesTypes, false)},
    {"keep-function-for-static", "", Link | Dsymutil,
     "keep a dead function for its live static variable", set(input.keepsFunctionForStatic, true)},
    {"only-backtraces", "", Link | Shrink,
     "keep functions, inlined calls and lines, and no types or variables",
     set(input.keepsOnlyBacktraces, true)},
    {"prefix-map", "OLD=NEW", Link | Shrink, "replace a prefix of each path; may be repeated",
     [&](Text value) { input.prefixMap.parse(value); }},
    {"oso-prepend-path", "DIR", Link | Dsymutil, "look for objects and modules under DIR",
     store(input.prependPath)},
    {"object-prefix-map", "OLD=NEW", Link | Dsymutil, "replace a prefix of clang module paths",
     call(addModulePrefix)},
    {"no-object-timestamp", "", Link | Dsymutil, "do not check the times of objects",
     set(input.checksObjectTimestamps, false)},
    {"no-swiftmodule-timestamp", "", Link | Dsymutil, "do not check the times of Swift modules",
     set(input.checksSwiftModuleTimestamps, false)},
    {"include-swiftmodules-from-interface", "", Link | Dsymutil,
     "also copy Swift modules built from interfaces",
     set(input.includesModulesFromInterfaces, true)},
    {"allow", "FILE", Link | Dsymutil, "link only the objects that FILE lists",
     store(options.allowList)},
    {"disallow", "FILE", Link | Dsymutil, "leave out the objects that FILE lists",
     store(options.disallowList)},
    {"D", "DIR", Link | Dsymutil, "look in DIR for the dSYMs of merged libraries; may be repeated",
     append(input.dsymFolders)},
    {"build-variant-suffix", "SUFFIX", Link | Dsymutil, "prefer this variant of a merged library",
     store(input.variantSuffix)},
    {"remarks-prepend-path", "DIR", Link | Dsymutil, "look for files of remarks under DIR",
     store(engine.remarks.prependPath)},
    {"remarks-output-format", "FORMAT", Link | Dsymutil, "bitstream (the default) or yaml",
     choice(engine.remarks.writesYaml, {"bitstream", "yaml"})},
    {"remarks-drop-without-debug", "", Link | Dsymutil,
     "drop the remarks that have no source location",
     set(engine.remarks.dropsThoseWithoutLocation, true)},
    {"embed-resource", "SRC=DST", Link | Dsymutil,
     "copy a file or folder to Resources/DST; may be repeated", call(addResource)},
    {"toolchain", "NAME", Link | Dsymutil, "record NAME in Info.plist", store(options.toolchain)},
    {"fat64", "", Link | Dsymutil, "give universal output a 64-bit header",
     set(options.fat64, true)},
    {"allow-section-header-offset-overflow", "", Link | Dsymutil, "let a section start past 4 GiB",
     set(engine.limit.allowsSectionHeaderOverflow, true)},
    {"y", "", Link | Dsymutil, "the inputs are debug maps in YAML",
     set(options.inputsAreYaml, true)},
    {"update,u", "", Link | Dsymutil, "rebuild the index of a dSYM, or of each in a folder",
     set(options.task, Task::Update)},
    {"dump-debug-map", "", Link, "print the debug map, and do not link",
     set(options.task, Task::DumpDebugMap)},
    {"symtab,s", "", Link, "print the symbol table, and do not link",
     set(options.task, Task::DumpSymbols)},
    {"no-output", "", Link, "link, and discard the result", set(options.discardsOutput, true)},
    {"statistics", "", Link | Dsymutil, "print what each object adds to the debug info",
     set(options.printsStatistics, true)},
    {"explain-type", "NAME", Link,
     "print the copies of a type that were written, and how they differ",
     append(engine.typesToExplain)},
    {"report-odr", "", Link, "print every C++ type that has several definitions",
     set(engine.reportsOdr, true)},
    {"verify", "", Link, "check the output with dsymkit-verify", set(options.verifies, true)},
    {"verify-dwarf", "MODE", Link, "output, all and auto mean --verify; none and input do not",
     call(setVerification)},
    {"compare", "", Link,
     "also run dsymutil, and print both times, sizes and any facts that differ",
     set(options.compares, true)},
    {"werror", "", Link, "after a warning, write nothing and exit with 1",
     set(options.warningsAreErrors, true)},
    {"ignore", "ID[=GLOB]", Link,
     "drop the warnings with this id, or only those about matching files",
     [&](Text value) { options.ignored.push_back(IgnoreRule::parse(value)); }},
    {"verbose", "", Link | Dsymutil, "name each object that is linked, and print every warning",
     set(options.verbose, true)},
    {"time-trace", "", Link, "write a Chrome trace to OUTPUT.time-trace.json",
     [&](Text) { options.timeTrace = options.timeTrace.value_or(""); }},
    {"time-trace-file", "FILE", Link, "write the trace to FILE; also --time-trace=FILE",
     [&](Text value) { options.timeTrace = value; }},
    {"wrap", "WHEN", Link, "hand the link to dsymutil: auto (the default), always or never",
     choice(options.wrap, {"auto", "always", "never"})},
    {"dsymutil", "PATH", Link, "the dsymutil to hand it to", store(options.dsymutil)},
    {"offset-limit", "BYTES", Link, "", number(engine.limit.limit, OffsetLimit().limit)},
    {"shard-size", "BYTES", Link, "",
     [&](Text value) { input.shardSize = std::max<uint64_t>(numberUpTo(value, UINT32_MAX), 1); }},
    {"duplicate-threshold", "COUNT", Link, "", number(input.duplicateThreshold, UINT32_MAX)},

    {"S", "", Dsymutil, "write assembly (needs dsymutil)", set(options.wantsAssembly, true)},
    {"codesign", "IDENTITY", Dsymutil, "sign the bundle (needs dsymutil)",
     set(options.signsBundle, true)},
    {"cas", "DIR", Dsymutil, "the compilation cache that holds modules (needs dsymutil)"},
    {"cas-plugin-path", "PATH", Dsymutil, "the plugin that reads that cache (needs dsymutil)"},
    {"cas-plugin-option", "KEY=VALUE", Dsymutil, "an option for that plugin (needs dsymutil)"},
    {"gen-reproducer", "", Dsymutil, "write a reproducer (needs dsymutil)"},
    {"reproducer", "MODE", Link | Dsymutil,
     "GenerateOnExit (needs dsymutil), GenerateOnCrash or Off", call(setReproducer)},
    {"use-reproducer", "DIR", Dsymutil, "read the inputs from a reproducer (needs dsymutil)"},
    {"linker", "KIND", Link | Dsymutil, "for a wrapped dsymutil only: classic or parallel",
     [](Text value) { choose(value, {"classic", "parallel"}); }},

    {"split", "", Shrink, "move the debug info to INPUT.debug, and leave a link to it",
     set(options.splits, true)},
    {"debug-dir", "DIR", Shrink, "split, and put the debug files under DIR/.build-id",
     store(options.debugFolder)},
    {"in-place", "", Shrink, "let --only-backtraces replace the input",
     set(options.allowsInPlace, true)},
    {"allow-growth", "", Shrink, "write new DWARF even where the file grows by it",
     set(options.allowsGrowth, true)},
    {"compress", "FORMAT", Index | Shrink,
     "zlib, zstd or none; by default, each section stays as it is", call(setCompression)},
    {"gdb-index", "", Index | Shrink, "also write a .gdb_index, for gdb",
     set(options.index.wantsGdbIndex, true)},
    {"gdb-index-version", "N", Index | Shrink,
     "8, the default, or 9, which names main but gdb 13 ignores", call(setGdbIndexVersion)},
    {"complete", "", Index | Shrink, "list every unit and parent, even where lldb then finds less",
     set(options.index.isComplete, true)},
    {"no-index", "", Index, "write no .debug_names; to only compress, takes objects too",
     set(options.index.wantsDebugNames, false)},
    {"no-index", "", Shrink, "write no .debug_names, and in a dSYM no tables",
     set(options.index.wantsDebugNames, false)},
    {"allow-no-debug-info", "", Index | Shrink,
     "take an ELF file or a folder without debug info as done",
     set(options.allowsNoDebugInfo, true)},
    {"dwp", "FILE", Index, "read split DWARF from this package", store(options.index.package)},
    {"accelerator", "KIND", Index | Shrink, "the tables of a dSYM: dwarf or apple",
     call(setTables)},
    {"threads,j", "N", Index | Shrink, "threads to use; 0, the default, for one per core",
     number(options.threads, maxThreads)},
    {"werror", "", Index | Shrink,
     "fail on a warning, and on a file in a folder that is left as it is",
     set(options.warningsAreErrors, true)},

    {"by", "KIND", Size, "what a row is: entity, namespace, file, unit or section",
     choice(options.groupBy, llvm::ArrayRef(sizes::groupNames))},
    {"base", "PATH", Size, "compare with this older build, largest change first",
     store(options.base)},
    {"max-size", "SIZE", Size, "fail if the total is larger, such as 200MB or 4GiB",
     [&](Text value) { options.maxSize = parseLimit(value, /*mayBePercent=*/false); }},
    {"max-growth", "SIZE", Size, "with --base, fail if the total grew more, such as 1MB or 5%",
     [&](Text value) { options.maxGrowth = parseLimit(value, /*mayBePercent=*/true); }},
    {"format", "FORMAT", Size, "text, json or html",
     choice(options.format, {"text", "json", "html"})},
    {"top,n", "N", Size, "rows of text to print: 20 by default, and 0 for all",
     number(options.top, SIZE_MAX)},
    {"output,o", "PATH", Size, "write the report to PATH", store(options.output)},

    {"quiet,q", "", Link | Dsymutil | Index | Shrink, "print no notes or warnings",
     set(options.quiet, true)},
    {"version,v", "", Link, "print the version and exit", set(options.task, Task::Version)},
    {"version", "", Index | Shrink | Size, "print the version and exit",
     set(options.task, Task::Version)},
    {"help,h", "", Link | Index | Shrink | Size, "print this help and exit",
     set(options.task, Task::Help)},
  };
  // clang-format on
}

} // namespace dsymkit
