#include "fs/InputWatch.h"
#include "size/Input.h"
#include "size/Output.h"
#include "support/Diagnostics.h"
#include "support/Platform.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>

#include <sstream>

namespace dsymkit::sizes {
namespace {

namespace po = boost::program_options;

enum ExitStatus : uint8_t { Done, OverLimit, Failed };

enum class OutputFormat : uint8_t { Text, Json, Html };
constexpr StringRef formatNames[] = {"text", "json", "html"};

/// In bytes, or in percent of the base.
struct Limit {
  double amount;
  bool isPercent;
};

struct Options {
  std::string input;
  std::optional<std::string> base, output;
  GroupBy groupBy = GroupBy::Entity;
  OutputFormat format = OutputFormat::Text;
  size_t top = 0;
  std::optional<Limit> maxSize, maxGrowth;
};

po::options_description describeFlags() {
  auto text = [](const char *name) { return po::value<std::string>()->value_name(name); };
  po::options_description flags("Options", 100);
  auto add = flags.add_options();
  add("by", text("KIND"), "what a row is: entity, namespace, file, unit or section");
  add("base", text("PATH"), "compare with this older build, largest change first");
  add("max-size", text("SIZE"), "fail if the total is larger, such as 200MB or 4GiB");
  add("max-growth", text("SIZE"), "with --base, fail if the total grew more, such as 1MB or 5%");
  add("format", text("FORMAT"), "text, json or html");
  add("top,n", text("N"), "rows of text to print: 20 by default, and 0 for all");
  add("output,o", text("PATH"), "write the report to PATH");
  add("version", "print the version and exit");
  add("help,h", "print this help and exit");
  return flags;
}

std::optional<std::string> flagText(const po::variables_map &given, const char *flag) {
  return given.contains(flag) ? std::optional(given[flag].as<std::string>()) : std::nullopt;
}

/// The first of the names is the default.
size_t flagChoice(const po::variables_map &given, const char *flag,
                  llvm::ArrayRef<StringRef> names) {
  std::string text = flagText(given, flag).value_or(names[0].str());
  if (!llvm::is_contained(names, text))
    fail(Twine("--") + flag + " must be one of " + llvm::join(names, ", ") + ", not '" + text +
         "'");
  return llvm::find(names, text) - names.begin();
}

std::optional<Limit> flagLimit(const po::variables_map &given, const char *flag,
                               bool mayBePercent) {
  std::optional<std::string> text = flagText(given, flag);
  if (!text)
    return std::nullopt;
  constexpr std::pair<StringRef, double> units[] = {
      {"", 1},     {"B", 1},   {"%", 1},    {"k", 1e3},       {"kB", 1e3},      {"M", 1e6},
      {"MB", 1e6}, {"G", 1e9}, {"GB", 1e9}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
  StringRef unit = StringRef(*text).trim().ltrim("0123456789.");
  StringRef digits = StringRef(*text).trim().drop_back(unit.size());
  double amount = 0;
  if (!digits.empty() && !digits.getAsDouble(amount) && (mayBePercent || unit.trim() != "%"))
    for (auto [name, factor] : units)
      if (unit.trim().equals_insensitive(name))
        return Limit{amount * factor, name == "%"};
  fail(Twine("--") + flag + " must be a size such as 1500, 2.5MB or 4GiB" +
       (mayBePercent ? ", or a percentage" : "") + ", not '" + *text + "'");
}

/// Gives nothing if it has printed the help or the version.
std::optional<Options> parseOptions(int argc, const char *const *argv) try {
  po::options_description flags = describeFlags();
  // Abbreviated flags would stop working as soon as a new flag made them ambiguous.
  auto style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::parsed_options parsed = po::command_line_parser(argc, argv).options(flags).style(style).run();
  po::variables_map given;
  po::store(parsed, given);
  if (given.contains("help")) {
    std::ostringstream help;
    help << "usage: dsymkit-size [OPTION...] INPUT\n\n"
            "Shows what fills a dSYM or the debug info of an ELF file, and what made it grow.\n\n"
         << flags << "\nExit status: 0 done, 1 over a limit, 2 usage or an unreadable input.\n";
    llvm::outs() << help.str();
    return std::nullopt;
  }
  if (given.contains("version")) {
    llvm::outs() << "dsymkit-size " DSYMKIT_VERSION "\n";
    return std::nullopt;
  }

  auto inputs = po::collect_unrecognized(parsed.options, po::include_positional);
  if (inputs.size() != 1)
    fail("expected one input, but got " + Twine(inputs.size()));
  Options options;
  options.input = inputs[0];
  options.base = flagText(given, "base");
  options.output = flagText(given, "output");
  options.groupBy = GroupBy(flagChoice(given, "by", groupNames));
  options.format = OutputFormat(flagChoice(given, "format", formatNames));
  options.maxSize = flagLimit(given, "max-size", false);
  options.maxGrowth = flagLimit(given, "max-growth", true);
  if (StringRef(flagText(given, "top").value_or("20")).getAsInteger(10, options.top))
    fail("--top must be a number");
  if (options.maxGrowth && !options.base)
    fail("--max-growth needs --base");
  return options;
} catch (const std::exception &error) {
  fail(Twine(error.what()) + "; see dsymkit-size --help");
}

size_t terminalColumns() {
  size_t columns = 80;
  StringRef(llvm::sys::Process::GetEnv("COLUMNS").value_or("")).getAsInteger(10, columns);
  return std::max<size_t>(columns, 60);
}

void printReport(const Report &report, const Options &options) {
  std::string path = options.output.value_or("-");
  if (path != "-")
    refuseIfInput(path);
  std::error_code code;
  llvm::raw_fd_ostream out(path, code);
  std::string action = "cannot write to " + (path == "-" ? "standard output" : path);
  check(code, action);
  if (options.format == OutputFormat::Text)
    printText(report, options.top, terminalColumns(), out);
  else
    options.format == OutputFormat::Json ? printJson(report, out) : printHtml(report, out);
  out.flush();
  code = out.error();
  out.clear_error();
  check(code, action);
}

ExitStatus checkLimits(const Report &report, const Options &options, Diagnostics &diagnostics) {
  Row total = report.total();
  ExitStatus status = Done;
  auto enforce = [&](std::optional<Limit> limit, int64_t bytes, StringRef verb, StringRef flag) {
    if (!limit)
      return;
    double most = limit->isPercent ? limit->amount * double(total.baseBytes) / 100 : limit->amount;
    if (double(bytes) <= most)
      return;
    diagnostics.error(report.path + ": " + verb + " " + Twine(bytes) + " bytes, and " + flag +
                      " allows " + Twine(uint64_t(most)));
    status = OverLimit;
  };
  enforce(options.maxSize, total.bytes, "has", "--max-size");
  enforce(options.maxGrowth, total.change(), "grew by", "--max-growth");
  return status;
}

ExitStatus run(const Options &options, Diagnostics &diagnostics) {
  auto read = [&](const std::string &path) {
    diagnostics.progress("reading " + path);
    Report report = measure(path, options.groupBy);
    diagnostics.clearProgress();
    for (const std::string &message : report.damage)
      diagnostics.warning(Warning(WarningId::DamagedUnit, message).about(path));
    if (uint64_t more = report.damageCount - report.damage.size())
      diagnostics.note(path + ": " + Twine(more) + " more faults are not shown");
    return report;
  };
  Report report = read(options.input);
  if (options.base)
    report.compareWith(read(*options.base));
  printReport(report, options);
  return checkLimits(report, options, diagnostics);
}

} // namespace
} // namespace dsymkit::sizes

int main(int argc, char **argv) {
  using namespace dsymkit;
  tuneAllocator();
  Diagnostics diagnostics;
  try {
    auto options = sizes::parseOptions(argc, argv);
    flushStandardOutput();
    return options ? sizes::run(*options, diagnostics) : sizes::Done;
  } catch (const std::exception &error) {
    diagnostics.error(describeFailure(error));
    return sizes::Failed;
  }
}
