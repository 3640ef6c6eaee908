#include "cli/CommandLine.h"
#include "fs/InputWatch.h"

#include "llvm/Support/Process.h"

using namespace dsymkit;
using namespace dsymkit::sizes;

namespace {

enum ExitStatus : uint8_t { Done, OverLimit };

size_t terminalColumns() {
  size_t columns = 80;
  StringRef(llvm::sys::Process::GetEnv("COLUMNS").value_or("")).getAsInteger(10, columns);
  return std::max<size_t>(columns, 60);
}

void printReport(const Report &report, const Options &options) {
  std::string path = options.output.empty() ? "-" : options.output;
  if (path != "-")
    refuseIfInput(path);
  std::error_code code;
  llvm::raw_fd_ostream out(path, code);
  std::string action = "cannot write to " + (path == "-" ? "standard output" : path);
  check(code, action);
  if (options.format == ReportFormat::Text)
    printText(report, options.top, terminalColumns(), out);
  else
    options.format == ReportFormat::Json ? printJson(report, out) : printHtml(report, out);
  out.flush();
  code = out.error();
  out.clear_error();
  check(code, action);
}

ExitStatus checkLimits(const Report &report, const Options &options, Diagnostics &diagnostics) {
  Row total = report.total();
  ExitStatus status = Done;
  auto enforce = [&](std::optional<SizeLimit> limit, int64_t bytes, StringRef verb,
                     StringRef flag) {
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

int run(const Options &options) {
  Diagnostics diagnostics;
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
  Report report = read(options.inputs.front());
  if (!options.base.empty())
    report.compareWith(read(options.base));
  printReport(report, options);
  return checkLimits(report, options, diagnostics);
}

} // namespace

int main(int argc, char **argv) { return runCommand(Tool::Size, argc, argv, run); }
