#include "cli/LinkFlags.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

using Options = LinkOptions;
using Text = const std::string &;

constexpr unsigned maxThreads = 1024;

/// The position of `value` among `choices`.
size_t choose(StringRef value, std::initializer_list<StringRef> choices) {
  for (auto [number, choice] : llvm::enumerate(choices))
    if (choice.equals_insensitive(value))
      return number;
  fail("'" + value + "' is not one of " + llvm::join(choices, ", "));
}

uint64_t numberUpTo(StringRef value, uint64_t highest) {
  uint64_t number = 0;
  if (value.getAsInteger(10, number) || number > highest)
    fail("'" + value + "' is not a number from 0 to " + Twine(highest));
  return number;
}

void needDsymutil(Options &options, StringRef flag) {
  if (options.flagForDsymutil.empty())
    options.flagForDsymutil = flag;
}

void setAccelerator(Options &options, Text value) {
  constexpr std::optional<Accelerator> kinds[] = {
      Accelerator::Dwarf, Accelerator::Apple, Accelerator::None, {}, {}};
  options.engine.accelerator = kinds[choose(value, {"Dwarf", "Apple", "None", "Default", "Pub"})];
  options.wantsPubSections = StringRef(value).equals_insensitive("Pub");
  if (options.wantsPubSections)
    needDsymutil(options, "--accelerator Pub");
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
    needDsymutil(options, "--reproducer GenerateOnExit");
}

void setAssembly(Options &options, Text) {
  options.wantsAssembly = true;
  needDsymutil(options, "-S");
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

void setSigning(Options &options, Text) {
  options.signsBundle = true;
  needDsymutil(options, "--codesign");
}

template <bool Options::*member> void enable(Options &options, Text) { options.*member = true; }
template <std::string Options::*member> void assign(Options &options, Text value) {
  options.*member = value;
}
template <LinkTask task> void setTask(Options &options, Text) { options.task = task; }
template <bool InputOptions::*member, bool value> void setInput(Options &options, Text) {
  options.engine.input.*member = value;
}

using enum LinkFlag::Audience;

// clang-format off
constexpr LinkFlag flags[] = {
  {"out,o", "PATH", Ours, "write to PATH; with --flat, - is standard output",
   assign<&Options::output>},
  {"flat,f", "", Both, "write one file, INPUT.dwarf, and no bundle", enable<&Options::isFlat>},
  {"arch", "ARCH", Both, "link only this architecture; may be repeated", addArchitecture},
  {"accelerator", "KIND", Both, "the index: Dwarf, Apple, None, Default or Pub", setAccelerator},
  {"num-threads,j", "N", Both, "threads to use; 0, the default, for one per core",
   [](Options &options, Text value) { options.threads = numberUpTo(value, maxThreads); }},
  {"no-odr", "", Both, "do not share types between units",
   setInput<&InputOptions::sharesTypes, false>},
  {"keep-function-for-static", "", Both, "keep a dead function for its live static variable",
   setInput<&InputOptions::keepsFunctionForStatic, true>},
  {"only-backtraces", "", Ours, "keep functions, inlined calls and lines, and no types or variables",
   setInput<&InputOptions::keepsOnlyBacktraces, true>},
  {"prefix-map", "OLD=NEW", Ours, "replace a prefix of each path in the dSYM; may be repeated",
   [](Options &options, Text value) { options.engine.input.prefixMap.parse(value); }},
  {"oso-prepend-path", "DIR", Both, "look for objects and modules under DIR",
   [](Options &options, Text value) { options.engine.input.prependPath = value; }},
  {"object-prefix-map", "OLD=NEW", Both, "replace a prefix of clang module paths", addModulePrefix},
  {"no-object-timestamp", "", Both, "do not check the times of objects",
   setInput<&InputOptions::checksObjectTimestamps, false>},
  {"no-swiftmodule-timestamp", "", Both, "do not check the times of Swift modules",
   setInput<&InputOptions::checksSwiftModuleTimestamps, false>},
  {"include-swiftmodules-from-interface", "", Both, "also copy Swift modules built from interfaces",
   setInput<&InputOptions::includesModulesFromInterfaces, true>},
  {"allow", "FILE", Both, "link only the objects that FILE lists", assign<&Options::allowList>},
  {"disallow", "FILE", Both, "leave out the objects that FILE lists",
   assign<&Options::disallowList>},
  {"D", "DIR", Both, "look in DIR for the dSYMs of merged libraries; may be repeated",
   [](Options &options, Text value) { options.engine.input.dsymFolders.push_back(value); }},
  {"build-variant-suffix", "SUFFIX", Both, "prefer this variant of a merged library",
   [](Options &options, Text value) { options.engine.input.variantSuffix = value; }},
  {"remarks-prepend-path", "DIR", Both, "look for files of remarks under DIR",
   [](Options &options, Text value) { options.engine.remarks.prependPath = value; }},
  {"remarks-output-format", "FORMAT", Both, "bitstream (the default) or yaml",
   [](Options &options, Text value) {
     options.engine.remarks.writesYaml = choose(value, {"bitstream", "yaml"}) == 1;
   }},
  {"remarks-drop-without-debug", "", Both, "drop the remarks that have no source location",
   [](Options &options, Text) { options.engine.remarks.dropsThoseWithoutLocation = true; }},
  {"embed-resource", "SRC=DST", Both, "copy a file or folder to Resources/DST; may be repeated",
   addResource},
  {"toolchain", "NAME", Both, "record NAME in Info.plist", assign<&Options::toolchain>},
  {"fat64", "", Both, "give universal output a 64-bit header", enable<&Options::fat64>},
  {"allow-section-header-offset-overflow", "", Both, "let a section start past 4 GiB",
   [](Options &options, Text) { options.engine.limit.allowsSectionHeaderOverflow = true; }},
  {"y", "", Both, "the inputs are debug maps in YAML", enable<&Options::inputsAreYaml>},
  {"update,u", "", Both, "rebuild the index of a dSYM, or of each in a folder",
   setTask<LinkTask::Update>},
  {"dump-debug-map", "", Ours, "print the debug map, and do not link",
   setTask<LinkTask::DumpDebugMap>},
  {"symtab,s", "", Ours, "print the symbol table, and do not link", setTask<LinkTask::DumpSymbols>},
  {"no-output", "", Ours, "link, and discard the result", enable<&Options::discardsOutput>},
  {"statistics", "", Both, "print what each object adds to the debug info",
   enable<&Options::printsStatistics>},
  {"explain-type", "NAME", Ours, "print the copies of a type that were written, and how they differ",
   [](Options &options, Text value) { options.engine.typesToExplain.push_back(value); }},
  {"report-odr", "", Ours, "print every C++ type that has several definitions",
   [](Options &options, Text) { options.engine.reportsOdr = true; }},
  {"verify", "", Ours, "check the output with dsymkit-verify", enable<&Options::verifies>},
  {"verify-dwarf", "MODE", Ours, "output, all and auto mean --verify; none and input do not",
   setVerification},
  {"compare", "", Ours, "also run dsymutil, and print both times, sizes and any facts that differ",
   enable<&Options::compares>},
  {"werror", "", Ours, "after a warning, write nothing and exit with 1",
   enable<&Options::warningsAreErrors>},
  {"ignore", "ID[=GLOB]", Ours, "drop the warnings with this id, or only those about matching files",
   [](Options &options, Text value) { options.ignored.push_back(parseIgnoreRule(value)); }},
  {"quiet,q", "", Both, "print no notes or warnings", enable<&Options::quiet>},
  {"verbose", "", Both, "name each object that is linked, and print every warning", enable<&Options::verbose>},
  {"time-trace", "", Ours, "write a Chrome trace to OUTPUT.time-trace.json",
   [](Options &options, Text) { options.timeTrace = options.timeTrace.value_or(""); }},
  {"time-trace-file", "FILE", Ours, "write the trace to FILE; also --time-trace=FILE",
   [](Options &options, Text value) { options.timeTrace = value; }},
  {"wrap", "WHEN", Ours, "hand the link to dsymutil: auto (the default), always or never",
   [](Options &options, Text value) {
     options.wrap = Wrap(choose(value, {"auto", "always", "never"}));
   }},
  {"dsymutil", "PATH", Ours, "the dsymutil to hand it to", assign<&Options::dsymutil>},
  {"offset-limit", "BYTES", Ours, "",
   [](Options &options, Text value) {
     options.engine.limit.limit = numberUpTo(value, OffsetLimit().limit);
   }},
  {"shard-size", "BYTES", Ours, "",
   [](Options &options, Text value) {
     options.engine.input.shardSize = std::max<uint64_t>(numberUpTo(value, UINT32_MAX), 1);
   }},
  {"duplicate-threshold", "COUNT", Ours, "",
   [](Options &options, Text value) {
     options.engine.input.duplicateThreshold = numberUpTo(value, UINT32_MAX);
   }},
  {"S", "", Both, "write assembly (needs dsymutil)", setAssembly},
  {"codesign", "IDENTITY", Both, "sign the bundle (needs dsymutil)", setSigning},
  {"cas", "DIR", Both, "the compilation cache that holds modules (needs dsymutil)",
   [](Options &options, Text) { needDsymutil(options, "--cas"); }},
  {"cas-plugin-path", "PATH", Both, "the plugin that reads that cache (needs dsymutil)",
   [](Options &options, Text) { needDsymutil(options, "--cas-plugin-path"); }},
  {"cas-plugin-option", "KEY=VALUE", Both, "an option for that plugin (needs dsymutil)",
   [](Options &options, Text) { needDsymutil(options, "--cas-plugin-option"); }},
  {"gen-reproducer", "", Both, "write a reproducer (needs dsymutil)",
   [](Options &options, Text) { needDsymutil(options, "--gen-reproducer"); }},
  {"reproducer", "MODE", Both, "GenerateOnExit (needs dsymutil), GenerateOnCrash or Off",
   setReproducer},
  {"use-reproducer", "DIR", Both, "read the inputs from a reproducer (needs dsymutil)",
   [](Options &options, Text) { needDsymutil(options, "--use-reproducer"); }},
  {"linker", "KIND", Both, "for a wrapped dsymutil only: classic or parallel",
   [](Options &, Text value) { choose(value, {"classic", "parallel"}); }},
  {"version,v", "", Ours, "print the version and exit", setTask<LinkTask::Version>},
  {"help,h", "", Ours, "print this help and exit", setTask<LinkTask::Help>},
};
// clang-format on

} // namespace

std::span<const LinkFlag> linkFlags() { return flags; }

} // namespace dsymkit
