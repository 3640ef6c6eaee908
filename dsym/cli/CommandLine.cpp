#include "cli/CommandLine.h"

#include "fs/Cleanup.h"
#include "fs/InputWatch.h"
#include "support/Platform.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace dsymkit {
namespace {

// Each of these fills in what follows from the flags, and throws if they do not go together.

void finishLinkOptions(Options &options) {
  if (llvm::is_contained(options.architectures, "all") ||
      llvm::is_contained(options.architectures, "*"))
    options.architectures.clear();
  if (options.task == Task::Update && !options.engine.resources.empty())
    options.flagForDsymutil = "--embed-resource with --update";
  options.engine.makesBundleFiles = !options.isFlat && !options.discardsOutput;

  if (options.inputs.empty())
    fail("no input files specified");
  if (options.output == "-" && !options.isFlat)
    fail("cannot emit to standard output without --flat");
  if (options.isFlat && !options.output.empty() && options.inputs.size() > 1)
    fail("cannot use -o with multiple inputs in flat mode");
  if (!options.allowList.empty() && !options.disallowList.empty())
    fail("cannot use --allow with --disallow");
  if (options.inputsAreYaml && !(options.allowList.empty() && options.disallowList.empty()))
    fail("cannot use -y with --allow or --disallow");
  if (options.signsBundle && (options.isFlat || options.discardsOutput))
    fail("cannot use --codesign with --flat or --no-output");
  if (!options.engine.resources.empty() && options.isFlat)
    fail("cannot use --embed-resource with --flat");
  if (StringRef flag = options.flagForEngine(); !flag.empty() && options.task == Task::Update)
    fail("cannot use " + flag + " with --update; dsymkit-shrink does that to a dSYM");
}

void finishIndexOptions(Options &options) {
  options.splits |= !options.debugFolder.empty();

  const ElfIndexRequest &index = options.index;
  bool hasOutput = !options.output.empty();
  bool hasPackage = !index.package.empty();
  if (options.inputs.empty())
    fail("expected an input");
  if (options.inputs.size() > 1 && (hasOutput || hasPackage))
    fail("with --output or --dwp, expected one input, but got " + Twine(options.inputs.size()));
  if (hasOutput && options.allowsInPlace)
    fail("--output and --in-place exclude each other");
  if (options.engine.input.keepsOnlyBacktraces && !hasOutput && !options.allowsInPlace)
    fail(
        "--only-backtraces drops types and variables for good, so it needs --output or --in-place");
  if (index.wantsDebugNames)
    return;
  if (options.tool == Tool::Index && !options.compression && !index.wantsGdbIndex)
    fail("--no-index leaves nothing to do without --compress or --gdb-index");
  if ((hasPackage && !index.wantsGdbIndex) || options.engine.accelerator || index.isComplete)
    fail("--dwp, --accelerator and --complete have no use with --no-index");
}

void finishSizeOptions(Options &options) {
  if (options.inputs.size() != 1)
    fail("expected one input, but got " + Twine(options.inputs.size()));
  if (options.maxGrowth && options.base.empty())
    fail("--max-growth needs --base");
}

struct Command {
  StringRef name, operands, summary, exitStatuses;
  /// The exit statuses for an error, and for a command line that is wrong.
  int failed, misused;
  void (*finish)(Options &options);
};

/// In the order of Tool.
constexpr Command commands[] = {
    {"dsymkit-link", "INPUT...",
     "Links the debug info of a Mach-O program, library, .app or .framework into\n"
     "INPUT.dSYM, as dsymutil does. An .xcarchive gets the dSYMs that it lacks.\n"
     "Each option takes one dash or two.",
     "0 done, perhaps with warnings; 1 failed; 2 facts differ", 1, 1, finishLinkOptions},
    {"dsymkit-index", "INPUT...",
     "Gives a linked ELF file or a dSYM one .debug_names index with parents, and compresses\n"
     "the debug sections of ELF files.\n"
     "Without -o, it replaces each INPUT. A folder stands for the files with debug info\n"
     "below it.",
     "0 done, 1 refused or failed, 2 usage", 1, 2, finishIndexOptions},
    {"dsymkit-shrink", "INPUT...",
     "Makes the debug info of a linked ELF file or a dSYM smaller: drops that of discarded\n"
     "code, keeps one copy of each type, and writes an index.\n"
     "Without -o, it replaces each INPUT. A folder stands for the files with debug info\n"
     "below it.",
     "0 done, 1 refused or failed, 2 usage", 1, 2, finishIndexOptions},
    {"dsymkit-size", "INPUT",
     "Shows what fills a dSYM or the debug info of an ELF file, and what made it grow.",
     "0 done, 1 over a limit, 2 usage or an unreadable input", 2, 2, finishSizeOptions},
};

std::string withDashes(StringRef name) { return (name.size() == 1 ? "-" : "--") + name.str(); }

/// dsymkit-link reads its words as dsymutil does: a name has one dash or two, the last of a
/// repeated flag counts, and an unknown flag is only a warning. The other tools read them as GNU's
/// do.
class Parser {
public:
  explicit Parser(Options &options)
      : options(options), isLink(options.tool == Tool::Link), words(options.arguments),
        flags(listFlags(options)) {
    unsigned takers = isLink ? Flag::Link | Flag::Dsymutil : 1 << unsigned(options.tool);
    std::erase_if(flags, [&](const Flag &flag) { return !(flag.takers & takers); });
  }

  void parse() {
    while (!words.empty()) {
      StringRef word = words.consume_front();
      if (word == "--")
        llvm::append_range(options.inputs, std::exchange(words, {}));
      else if (word.size() < 2 || !word.starts_with("-"))
        options.inputs.emplace_back(word);
      else if (isLetters(word))
        readLetters(word);
      else
        readName(word);
    }
  }

  /// The shell completions are made from these lines: see completions/Generate.cmake.
  void printFlags(llvm::raw_ostream &out) const {
    constexpr size_t column = 30;
    for (const Flag &flag : flags) {
      if (flag.help.empty())
        continue;
      auto [name, alias] = flag.names.split(',');
      std::string usage = "  " + (alias.empty() ? "" : withDashes(alias) + ", ") +
                          withDashes(name) + (flag.valueName.empty() ? "" : " ") +
                          flag.valueName.str();
      usage += usage.size() < column ? std::string(column - usage.size(), ' ')
                                     : "\n" + std::string(column, ' ');
      out << usage << flag.help << "\n";
    }
  }

private:
  /// Such as `-qj4`. dsymutil joins a value only to `-D` and `-j`.
  bool isLetters(StringRef word) const {
    if (!isLink)
      return word[1] != '-';
    return word.size() > 2 && word[2] != '=' &&
           (word[1] == 'D' || (word[1] == 'j' && llvm::isDigit(word[2])));
  }

  void readLetters(StringRef word) {
    for (StringRef rest = word.drop_front(); !rest.empty();) {
      const Flag *flag = find(rest.take_front());
      if (!flag)
        return addUnknown(word);
      rest = rest.drop_front();
      bool takesRest = !flag->valueName.empty() && !rest.empty();
      apply(*flag, word, takesRest ? std::optional(std::exchange(rest, "")) : std::nullopt);
    }
  }

  void readName(StringRef word) {
    auto [name, value] = word.drop_front(word.starts_with("--") ? 2 : 1).split('=');
    bool hasValue = word.contains('=');
    const Flag *flag = find(hasValue && name == "time-trace" ? "time-trace-file" : name);
    if (!flag)
      return addUnknown(word);
    if (flag->valueName.empty() && hasValue)
      fail("option '" + word.split('=').first + "' does not take any arguments");
    apply(*flag, word, hasValue ? std::optional(value) : std::nullopt);
  }

  const Flag *find(StringRef name) const {
    for (const Flag &flag : flags)
      if (llvm::is_contained(llvm::split(flag.names, ','), name))
        return &flag;
    return nullptr;
  }

  /// `joined` is the value, if that is in the flag's own `word`.
  void apply(const Flag &flag, StringRef word, std::optional<StringRef> joined) {
    bool takesValue = !flag.valueName.empty();
    if (takesValue && !joined && words.empty())
      fail("the required argument for option '" + word + "' is missing");
    // The next word is the value whatever it looks like, since a file's name may start with a dash.
    std::string value(takesValue && !joined ? words.consume_front() : joined.value_or(""));
    std::string spelling = withDashes(flag.names.split(',').first);
    if (!isLink && takesValue && value.empty())
      fail(spelling + " needs a value");
    if (!isLink && !given.insert(spelling).second && !flag.help.ends_with("may be repeated"))
      fail("option '" + spelling + "' cannot be specified more than once");
    try {
      if (flag.apply)
        withContext(spelling, [&] { flag.apply(value); });
    } catch (const WrongValue &wanted) {
      fail(isLink ? spelling + ": '" + value + "' is not " + wanted.what()
                  : spelling + " must be " + wanted.what() + ", not '" + value + "'");
    }

    if (flag.takers == Flag::Dsymutil)
      options.needDsymutil(spelling);
    if (flag.takers & Flag::Dsymutil) {
      options.forwarded.push_back(spelling);
      if (takesValue)
        options.forwarded.push_back(value);
    }
  }

  void addUnknown(StringRef word) {
    if (!isLink)
      fail("unrecognised option '" + word + "'");
    options.forwarded.emplace_back(word);
    options.unknownFlags.emplace_back(word);
    StringRef typed = word.ltrim('-').split('=').first;
    for (const Flag &flag : flags) {
      // Any short name is one letter from any other, so only the first, long one counts.
      StringRef name = flag.names.split(',').first;
      bool isTransposed =
          std::ranges::is_permutation(typed, name) && typed.edit_distance(name) == 2;
      if (name.size() > 1 && !flag.help.empty() &&
          (typed.edit_distance_insensitive(name) <= 1 || isTransposed)) {
        options.unknownFlags.back() += " (did you mean " + withDashes(name) + "?)";
        return;
      }
    }
  }

  Options &options;
  const bool isLink;
  /// Those that are yet to be read.
  llvm::ArrayRef<const char *> words;
  std::vector<Flag> flags;
  llvm::StringSet<> given;
};

/// False if it has printed the help or the version, and nothing is left to do.
bool readCommandLine(const Command &command, Options &options) {
  Parser parser(options);
  parser.parse();
  llvm::raw_ostream &out = llvm::outs();
  if (options.task == Task::Help) {
    out << "usage: " << command.name << " [OPTION...] " << command.operands << "\n\n"
        << command.summary << "\n\nOptions:\n";
    parser.printFlags(out);
    out << "\nExit status: " << command.exitStatuses << ".\n";
    return false;
  }
  if (options.task == Task::Version) {
    out << command.name << " " DSYMKIT_VERSION "\n";
    return false;
  }
  command.finish(options);
  return true;
}

} // namespace

int runCommand(Tool tool, int argc, const char *const *argv, int (*run)(const Options &options)) {
  tuneAllocator();
  const Command &command = commands[size_t(tool)];
  setExplainedCrashStatus(command.failed);
  bool isParsed = false;
  try {
    Options options;
    options.tool = tool;
    options.arguments = {argv + 1, argv + argc};
    bool hasWork = readCommandLine(command, options);
    isParsed = true;
    int status = hasWork ? run(options) : 0;
    flushStandardOutput();
    return status;
  } catch (const std::bad_alloc &) {
    Diagnostics().error("out of memory");
  } catch (const std::exception &error) {
    bool pointsToHelp = !isParsed && tool != Tool::Link;
    Diagnostics().error(describeFailure(error) +
                        (pointsToHelp ? "; see " + command.name.str() + " --help" : ""));
  }
  return isParsed ? command.failed : command.misused;
}

} // namespace dsymkit
