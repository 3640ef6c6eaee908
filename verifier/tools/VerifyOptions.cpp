#include "tools/VerifyOptions.h"

#include "support/Findings.h"

#include "llvm/ADT/StringRef.h"
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace dsymkit::verify {
namespace {

namespace po = boost::program_options;
using Strings = std::vector<std::string>;

constexpr int maxThreads = 1024;

po::options_description describeFlags() {
  auto text = [](const char *name) { return po::value<std::string>()->value_name(name); };
  auto texts = [](const char *name) { return po::value<Strings>()->value_name(name); };
  auto number = [](int initial) {
    return po::value<int>()->value_name("N")->default_value(initial);
  };
  po::options_description flags("Options", 100);
  auto add = flags.add_options();
  add("crash-reports", "give each binary a row, and fail only if a crash would not symbolicate");
  add("arch", texts("ARCH"), "check only this architecture; may be repeated");
  add("binary", text("FILE"), "fail unless the UUID or build id is that of FILE");
  add("require-index", "fail if debug info, a split unit or an index is missing");
  add("require-parents", "fail if a .debug_names entry does not record its parent");
  add("min-coverage", text("PERCENT"), "fail if less of the code has a function and a line");
  add("forbid-path", texts("PREFIX"), "fail if a path starts with PREFIX; may be repeated");
  add("baseline", text("FILE"), "fail only on findings that this JSON report does not have");
  add("index-only", "check only the accelerator tables");
  add("ignore", texts("ID"), "turn a check off; may be repeated");
  add("werror", "treat warnings as errors");
  add("format", text("FORMAT")->default_value("text"), "text, json, sarif or junit");
  add("output,o", text("FILE")->default_value("-"), "write the report to FILE");
  add("max-errors", number(10), "findings to show for each check and input; 0 for all, as in JSON");
  add("threads,j", number(0), "threads to use; 0 for one per core");
  add("explain", text("NAME"), "print NAME's entries and their parents instead of checking");
  add("list-checks", "list the checks and exit");
  add("version", "print the version and exit");
  add("help,h", "print this help and exit");
  return flags;
}

std::string informationFor(const po::variables_map &given, const po::options_description &flags) {
  std::ostringstream out;
  if (given.contains("help"))
    out << "usage: dsymkit-verify [OPTION...] PATH...\n\n"
           "Checks the DWARF and the accelerator tables of dSYM bundles, Mach-O and ELF files.\n"
           "A folder stands for all such files below it.\n\n"
        << flags << "\nExit status: 0 clean, 1 faults found, 2 usage or unreadable input.\n";
  else if (given.contains("version"))
    out << "dsymkit-verify " DSYMKIT_VERSION "\n";
  else if (given.contains("list-checks"))
    for (const CheckInfo &info : allChecks)
      out << std::left << std::setw(22) << info.id << info.summary << "\n";
  return out.str();
}

template <typename T> std::optional<T> valueOf(const po::variables_map &given, const char *name) {
  return given.contains(name) ? std::optional(given[name].as<T>()) : std::nullopt;
}

int countOf(const po::variables_map &given, const char *name, int maximum) {
  int count = given[name].as<int>();
  if (count < 0 || count > maximum)
    throw po::error(concat("--", name, " must be between 0 and ", maximum));
  return count;
}

Format formatNamed(const std::string &name) {
  constexpr std::array<std::string_view, 4> names{"text", "json", "sarif", "junit"};
  const auto *found = std::ranges::find(names, llvm::StringRef(name).lower());
  if (found == names.end())
    throw po::error(concat("--format must be one of text, json, sarif, junit, not '", name, "'"));
  return Format(found - names.begin());
}

Check checkNamed(const std::string &id) {
  for (const CheckInfo &info : allChecks)
    if (info.id == id)
      return info.check;
  throw po::error(concat("unknown check '", id, "'; --list-checks lists them"));
}

PerCheck<Severity> severitiesFor(const po::variables_map &given) {
  PerCheck<Severity> severities;
  for (const CheckInfo &info : allChecks) {
    bool isPromoted = info.severity == Severity::Warning && given.contains("werror");
    severities[info.check] = isPromoted ? Severity::Error : info.severity;
  }
  if (given.contains("require-index"))
    for (Check check :
         {Check::NoDebugInfo, Check::NoIndex, Check::UnitNotIndexed, Check::SplitUnitMissing})
      severities[check] = Severity::Error;
  if (given.contains("crash-reports"))
    for (Check check : {Check::NoDebugInfo, Check::SplitUnitMissing, Check::NoLineTable})
      severities[check] = Severity::Error;
  if (given.contains("require-parents"))
    severities[Check::ParentMissing] = Severity::Error;
  for (const std::string &id : valueOf<Strings>(given, "ignore").value_or(Strings()))
    severities[checkNamed(id)] = Severity::Off;
  return severities;
}

double percentageIn(const std::string &text) {
  llvm::StringRef number = text;
  number.consume_back("%");
  double percentage = 0;
  if (number.getAsDouble(percentage) || !(percentage >= 0 && percentage <= 100))
    throw po::error("--min-coverage must be between 0 and 100");
  return percentage;
}

Settings settingsFor(const po::variables_map &given) {
  Settings settings;
  if (auto minimum = valueOf<std::string>(given, "min-coverage"))
    settings.policy.minCoverage = percentageIn(*minimum);
  settings.policy.forbiddenPaths = valueOf<Strings>(given, "forbid-path").value_or(Strings());
  if (std::ranges::count(settings.policy.forbiddenPaths, "") != 0)
    throw po::error("--forbid-path needs a prefix that is not empty");
  if (given.contains("index-only"))
    settings.depth = Depth::IndexOnly;
  for (const char *flag : {"min-coverage", "forbid-path"})
    if (given.contains("index-only") && given.contains(flag))
      throw po::error(concat("--", flag, " needs what --index-only leaves out"));
  return settings;
}

Audience audienceFor(const po::variables_map &given) {
  if (!given.contains("crash-reports"))
    return Audience::Debugger;
  for (const char *flag : {"binary", "explain", "index-only", "require-index", "require-parents"})
    if (given.contains(flag))
      throw po::error(concat("--", flag, " cannot be used with --crash-reports"));
  return Audience::CrashReports;
}

/// Takes the word after a flag for its value. Boost would refuse one such as `-out.json`.
std::vector<po::option> parseFlagAndValue(const po::options_description &flags, Strings &words) {
  const std::string &word = words.front();
  bool isLong = word.starts_with("--") && word.size() > 2;
  if (words.size() < 2 || (!isLong && (word.size() != 2 || word[0] != '-' || word == "--")))
    return {};
  const auto *flag = flags.find_nothrow(isLong ? word.substr(2) : word, /*approx=*/false);
  if (!flag || flag->semantic()->min_tokens() == 0)
    return {};
  po::option option(flag->long_name(), {words[1]});
  words.erase(words.begin(), words.begin() + 2);
  return {option};
}

} // namespace

VerifyOptions parseVerifyOptions(int argc, const char *const *argv) {
  po::options_description flags = describeFlags();
  // Abbreviated flags would stop working as soon as a new flag made them ambiguous.
  auto style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::parsed_options parsed =
      po::command_line_parser(argc, argv)
          .options(flags)
          .style(style)
          .extra_style_parser([&](Strings &words) { return parseFlagAndValue(flags, words); })
          .run();
  po::variables_map given;
  po::store(parsed, given);

  VerifyOptions options;
  options.information = informationFor(given, flags);
  options.paths = po::collect_unrecognized(parsed.options, po::include_positional);
  options.archs = valueOf<Strings>(given, "arch").value_or(Strings());
  options.binary = valueOf<std::string>(given, "binary");
  options.explain = valueOf<std::string>(given, "explain");
  options.baseline = valueOf<std::string>(given, "baseline");
  options.audience = audienceFor(given);
  options.settings = settingsFor(given);
  options.output = given["output"].as<std::string>();
  options.format = formatNamed(given["format"].as<std::string>());
  options.severities = severitiesFor(given);
  options.threads = countOf(given, "threads", maxThreads);
  int maxErrors = countOf(given, "max-errors", INT_MAX);
  // A JSON report may become a baseline, where a finding that is only counted excuses any other.
  bool isWholeReport = options.format == Format::Json && given["max-errors"].defaulted();
  options.maxErrors = maxErrors == 0 || isWholeReport ? Findings::unlimited : maxErrors;

  if (options.paths.empty() && options.information.empty())
    throw po::error("no input files");
  if (options.explain && options.format != Format::Text)
    throw po::error("--explain prints text only");
  return options;
}

} // namespace dsymkit::verify
