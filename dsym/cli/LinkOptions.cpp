#include "cli/LinkOptions.h"

#include "cli/LinkFlags.h"

#include "llvm/ADT/StringExtras.h"

namespace dsymkit {
namespace {

std::string withDashes(StringRef name) { return (name.size() == 1 ? "-" : "--") + name.str(); }

const LinkFlag *findFlag(StringRef name) {
  for (const LinkFlag &flag : linkFlags())
    if (llvm::is_contained(llvm::split(flag.names, ','), name))
      return &flag;
  return nullptr;
}

struct SpelledFlag {
  /// Null if it is unknown.
  const LinkFlag *flag;
  /// If it is in the same word.
  std::optional<StringRef> value;
};

/// dsymutil takes each name after one dash or two, and joins a value to `-D` and `-j`.
SpelledFlag readFlag(StringRef word) {
  if (word.size() > 2 && word[2] != '=' &&
      (word.starts_with("-D") || (word.starts_with("-j") && llvm::isDigit(word[2]))))
    return {findFlag(word.substr(1, 1)), word.drop_front(2)};
  auto [name, value] = word.drop_front(word.starts_with("--") ? 2 : 1).split('=');
  if (!word.contains('='))
    return {findFlag(name), std::nullopt};
  return {findFlag(name == "time-trace" ? "time-trace-file" : name), value};
}

void apply(const LinkFlag &flag, const std::string &value, LinkOptions &options) {
  std::string spelling = withDashes(flag.names.split(',').first);
  withContext(spelling, [&] { flag.apply(options, value); });
  if (flag.audience == LinkFlag::Ours)
    return;
  options.forwarded.push_back(spelling);
  if (!flag.valueName.empty())
    options.forwarded.push_back(value);
}

void addUnknown(const std::string &word, LinkOptions &options) {
  options.forwarded.push_back(word);
  options.unknownFlags.push_back(word);
  StringRef given = StringRef(word).ltrim('-').split('=').first;
  for (const LinkFlag &flag : linkFlags()) {
    // Any short name is one letter from any other, so only the first, long one counts.
    StringRef name = flag.names.split(',').first;
    bool isTransposed = std::ranges::is_permutation(given, name) && given.edit_distance(name) == 2;
    if (name.size() > 1 && !flag.help.empty() &&
        (given.edit_distance_insensitive(name) <= 1 || isTransposed)) {
      options.unknownFlags.back() += " (did you mean " + withDashes(name) + "?)";
      return;
    }
  }
}

void validate(const LinkOptions &options) {
  if (options.task == LinkTask::Help || options.task == LinkTask::Version)
    return;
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
  if (options.engine.input.keepsOnlyBacktraces && options.task == LinkTask::Update)
    fail("cannot use --only-backtraces with --update; dsymkit-shrink does that to a dSYM");
  if (!options.engine.input.prefixMap.empty() && options.task == LinkTask::Update)
    fail("cannot use --prefix-map with --update; dsymkit-shrink does that to a dSYM");
}

} // namespace

LinkOptions parseLinkOptions(std::span<const char *const> arguments) {
  LinkOptions options;
  for (auto next = arguments.begin(); next != arguments.end();) {
    StringRef word = *next++;
    if (word == "--") {
      options.inputs.insert(options.inputs.end(), next, arguments.end());
      break;
    }
    if (word.size() < 2 || !word.starts_with("-")) {
      options.inputs.emplace_back(word);
      continue;
    }
    auto [flag, value] = readFlag(word);
    if (!flag) {
      addUnknown(word.str(), options);
      continue;
    }
    if (flag->valueName.empty() && value)
      fail("option '" + word.split('=').first + "' does not take any arguments");
    // The next word is the value whatever it looks like, since a file's name may start with a dash.
    if (!flag->valueName.empty() && !value) {
      if (next == arguments.end())
        fail("the required argument for option '" + word + "' is missing");
      value = *next++;
    }
    apply(*flag, value.value_or("").str(), options);
  }
  if (llvm::is_contained(options.architectures, "all") ||
      llvm::is_contained(options.architectures, "*"))
    options.architectures.clear();
  if (options.task == LinkTask::Update && !options.engine.resources.empty())
    options.flagForDsymutil = "--embed-resource with --update";
  options.engine.makesBundleFiles = !options.isFlat && !options.discardsOutput;
  validate(options);
  return options;
}

std::string linkHelp() {
  constexpr size_t column = 30;
  std::string text = "usage: dsymkit-link [OPTION...] INPUT...\n\n"
                     "Links the debug info of a Mach-O program, library, .app or .framework into\n"
                     "INPUT.dSYM, as dsymutil does. An .xcarchive gets the dSYMs that it lacks.\n"
                     "Each option takes one dash or two.\n\n"
                     "Options:\n";
  for (const LinkFlag &flag : linkFlags()) {
    if (flag.help.empty())
      continue;
    auto [name, alias] = flag.names.split(',');
    std::string usage = "  " + (alias.empty() ? "" : withDashes(alias) + ", ") + withDashes(name) +
                        (flag.valueName.empty() ? "" : " ") + flag.valueName.str();
    usage += usage.size() < column ? std::string(column - usage.size(), ' ')
                                   : "\n" + std::string(column, ' ');
    text += usage + flag.help.str() + "\n";
  }
  return text + "\nExit status: 0 done, perhaps with warnings; 1 failed; 2 facts differ.\n";
}

} // namespace dsymkit
