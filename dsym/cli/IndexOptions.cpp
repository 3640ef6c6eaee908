#include "cli/IndexOptions.h"

#include "support/Error.h"

#include "llvm/ADT/STLExtras.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>

#include <sstream>

namespace dsymkit {
namespace {

namespace po = boost::program_options;

constexpr unsigned maxThreads = 1024;

po::options_description describeFlags(Tool tool) {
  auto text = [](const char *name) { return po::value<std::string>()->value_name(name); };
  po::options_description flags("Options", 100);
  auto add = flags.add_options();
  add("output,o", text("PATH"), "write to PATH, a folder for a folder; leave the input as it is");
  if (tool == Tool::Shrink) {
    add("split", "move the debug info to INPUT.debug, and leave a link to it");
    add("debug-dir", text("DIR"), "split, and put the debug files under DIR/.build-id");
    add("only-backtraces", "keep functions, inlined calls and lines, and no types or variables");
    add("prefix-map", po::value<std::vector<std::string>>()->value_name("OLD=NEW"),
        "replace a prefix of each path; may be repeated");
    add("in-place", "let --only-backtraces replace the input");
    add("allow-growth", "write new DWARF even where the file grows by it");
  }
  add("compress", text("FORMAT"), "zlib, zstd or none; by default, each section stays as it is");
  add("gdb-index", "also write a .gdb_index, for gdb");
  add("gdb-index-version", text("N"), "8, the default, or 9, which names main but gdb 13 ignores");
  add("complete", "list every unit and parent, even where lldb then finds less");
  add("no-index", tool == Tool::Shrink
                      ? "write no .debug_names, and in a dSYM no tables"
                      : "write no .debug_names; to only compress, takes objects too");
  add("allow-no-debug-info", "take an ELF file or a folder without debug info as done");
  if (tool == Tool::Index)
    add("dwp", text("FILE"), "read split DWARF from this package");
  add("accelerator", text("KIND"), "the tables of a dSYM: dwarf or apple");
  add("threads,j", text("N"), "threads to use; 0, the default, for one per core");
  add("werror", "fail on a warning, and on a file in a folder that is left as it is");
  add("quiet,q", "print no notes or warnings");
  add("version", "print the version and exit");
  add("help,h", "print this help and exit");
  return flags;
}

std::string helpText(Tool tool, const po::options_description &flags) {
  std::ostringstream out;
  out << "usage: " << nameOf(tool) << " [OPTION...] INPUT...\n\n"
      << (tool == Tool::Shrink ? "Makes the debug info of a linked ELF file or a dSYM smaller: "
                                 "drops that of discarded\n"
                                 "code, keeps one copy of each type, and writes an index.\n"
                               : "Gives a linked ELF file or a dSYM one .debug_names index with "
                                 "parents, and compresses\n"
                                 "the debug sections of ELF files.\n")
      << "Without -o, it replaces each INPUT. A folder stands for the files with debug info\n"
         "below it.\n\n"
      << flags << "\nExit status: 0 done, 1 refused or failed, 2 usage.\n";
  return out.str();
}

std::optional<std::string> textOf(const po::variables_map &given, const char *flag) {
  if (!given.contains(flag))
    return std::nullopt;
  const auto &text = given[flag].as<std::string>();
  if (text.empty())
    fail(Twine("--") + flag + " needs a value");
  return text;
}

template <typename T>
std::optional<T> choiceOf(const po::variables_map &given, const char *flag,
                          std::initializer_list<std::pair<StringRef, T>> choices) {
  std::optional<std::string> text = textOf(given, flag);
  if (!text)
    return std::nullopt;
  std::string names;
  for (auto [name, value] : choices) {
    if (name.equals_insensitive(*text))
      return value;
    names += (names.empty() ? "" : ", ") + name.str();
  }
  fail(Twine("--") + flag + " must be one of " + names + ", not '" + *text + "'");
}

IndexOptions interpret(Tool tool, const po::variables_map &given,
                       const std::vector<std::string> &inputs) {
  IndexOptions options;
  options.tool = tool;
  if (inputs.empty())
    fail("expected an input");
  options.inputs = inputs;
  options.output = textOf(given, "output");
  options.package = textOf(given, "dwp");
  options.compression = choiceOf<Compression>(
      given, "compress",
      {{"zlib", Compression::Zlib}, {"zstd", Compression::Zstd}, {"none", Compression::None}});
  options.accelerator = choiceOf<Accelerator>(
      given, "accelerator", {{"dwarf", Accelerator::Dwarf}, {"apple", Accelerator::Apple}});
  options.wantsIndex = !given.contains("no-index");
  std::optional<bool> isVersion9 =
      choiceOf<bool>(given, "gdb-index-version", {{"8", false}, {"9", true}});
  options.wantsGdbIndex = given.contains("gdb-index") || isVersion9.has_value();
  options.namesMainForGdb = isVersion9.value_or(false);
  options.debugFolder = textOf(given, "debug-dir");
  options.splits = given.contains("split") || options.debugFolder;
  if (given.contains("prefix-map"))
    for (const std::string &rule : given["prefix-map"].as<std::vector<std::string>>())
      withContext("--prefix-map", [&] { options.prefixMap.parse(rule); });
  options.warningsAreErrors = given.contains("werror");
  options.isComplete = given.contains("complete");
  options.keepsOnlyBacktraces = given.contains("only-backtraces");
  options.allowsGrowth = given.contains("allow-growth");
  options.allowsNoDebugInfo = given.contains("allow-no-debug-info");
  options.quiet = given.contains("quiet");
  if (StringRef(textOf(given, "threads").value_or("0")).getAsInteger(10, options.threads) ||
      options.threads > maxThreads)
    fail("--threads must be between 0 and " + Twine(maxThreads));

  if (inputs.size() > 1 && (options.output || options.package))
    fail("with --output or --dwp, expected one input, but got " + Twine(inputs.size()));
  if (options.output && given.contains("in-place"))
    fail("--output and --in-place exclude each other");
  if (options.keepsOnlyBacktraces && !options.output && !given.contains("in-place"))
    fail(
        "--only-backtraces drops types and variables for good, so it needs --output or --in-place");
  if (options.wantsIndex)
    return options;
  if (tool == Tool::Index && !options.compression && !options.wantsGdbIndex)
    fail("--no-index leaves nothing to do without --compress or --gdb-index");
  if ((options.package && !options.wantsGdbIndex) || options.accelerator || options.isComplete)
    fail("--dwp, --accelerator and --complete have no use with --no-index");
  return options;
}

/// Boost would take a path such as `-quick` for flags.
std::vector<po::option> takePathFlag(std::vector<std::string> &words) {
  if (words.size() < 2 || !llvm::is_contained({"-o", "--output", "--dwp", "--debug-dir"}, words[0]))
    return {};
  po::option flag(words[0] == "-o" ? "output" : words[0].substr(2), {words[1]});
  flag.original_tokens = {words[0], words[1]};
  words.erase(words.begin(), words.begin() + 2);
  return {flag};
}

} // namespace

IndexOptions parseIndexOptions(Tool tool, int argc, const char *const *argv) try {
  po::options_description flags = describeFlags(tool);
  // Abbreviated flags would stop working as soon as a new flag made them ambiguous.
  auto style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::parsed_options parsed = po::command_line_parser(argc, argv)
                                  .options(flags)
                                  .style(style)
                                  .extra_style_parser(takePathFlag)
                                  .run();
  po::variables_map given;
  po::store(parsed, given);
  if (!given.contains("help") && !given.contains("version"))
    return interpret(tool, given, po::collect_unrecognized(parsed.options, po::include_positional));

  IndexOptions options;
  options.information = given.contains("help")
                            ? helpText(tool, flags)
                            : nameOf(tool) + std::string(" " DSYMKIT_VERSION "\n");
  return options;
} catch (const po::error &error) {
  fail(error.what());
}

} // namespace dsymkit
