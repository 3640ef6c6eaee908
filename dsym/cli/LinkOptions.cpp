#include "cli/LinkOptions.h"

#include "cli/LinkFlags.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

namespace dsymkit {
namespace {

namespace po = boost::program_options;

std::string withDashes(StringRef name) { return (name.size() == 1 ? "-" : "--") + name.str(); }

/// Rewrites the few spellings of dsymutil's that Boost has no style for.
std::vector<std::string> respell(std::span<const char *const> arguments) {
  std::vector<std::string> words;
  for (StringRef word : arguments) {
    auto [name, value] = word.split('=');
    bool isJoined = name.size() > 2 &&
                    (word.starts_with("-D") || (word.starts_with("-j") && llvm::isDigit(word[2])));
    bool hasEquals = word.starts_with("-") && name != word;
    if (isJoined)
      words.insert(words.end(), {word.take_front(2).str(), word.drop_front(2).str()});
    else if (hasEquals && name.ltrim('-') == "time-trace")
      words.insert(words.end(), {"--time-trace-file", value.str()});
    else if (hasEquals && value.empty())
      words.insert(words.end(), {name.str(), ""});
    else
      words.emplace_back(word);
  }
  return words;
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
    if (name.size() > 1 && (given.edit_distance_insensitive(name) <= 1 || isTransposed)) {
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
}

} // namespace

LinkOptions parseLinkOptions(std::span<const char *const> arguments) try {
  // Every name is a long one to Boost, since dsymutil takes each after one dash or two.
  po::options_description description;
  llvm::StringMap<const LinkFlag *> byName;
  for (const LinkFlag &flag : linkFlags()) {
    for (StringRef name : llvm::split(flag.names, ',')) {
      byName[name] = &flag;
      description.add_options()(name.str().c_str(), new po::untyped_value(flag.valueName.empty()));
    }
  }
  using namespace po::command_line_style;
  po::parsed_options parsed =
      po::command_line_parser(respell(arguments))
          .options(description)
          .style(allow_long | allow_long_disguise | long_allow_adjacent | long_allow_next)
          .allow_unregistered()
          .run();

  LinkOptions options;
  for (const po::option &given : parsed.options) {
    std::string value = given.value.empty() ? "" : given.value.front();
    if (const LinkFlag *flag = byName.lookup(given.string_key))
      apply(*flag, value, options);
    else if (given.unregistered || (value.size() > 1 && value.starts_with('-')))
      addUnknown(given.original_tokens.front(), options);
    else
      options.inputs.push_back(value);
  }
  if (llvm::is_contained(options.architectures, "all") ||
      llvm::is_contained(options.architectures, "*"))
    options.architectures.clear();
  if (options.task == LinkTask::Update && !options.engine.resources.empty())
    options.flagForDsymutil = "--embed-resource with --update";
  options.engine.makesBundleFiles = !options.isFlat && !options.discardsOutput;
  validate(options);
  return options;
} catch (const po::error &error) {
  fail(error.what());
}

std::string linkHelp() {
  constexpr size_t column = 30;
  std::string text = "usage: dsymkit-link [OPTION...] INPUT...\n\n"
                     "Links the debug info of a Mach-O program, library, .app or .framework into\n"
                     "INPUT.dSYM, as dsymutil does. Each option takes one dash or two.\n\n"
                     "Options:\n";
  for (const LinkFlag &flag : linkFlags()) {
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
