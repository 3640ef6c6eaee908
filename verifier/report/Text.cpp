#include "report/Report.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Unicode.h"

#include <algorithm>

namespace dsymkit::verify {
namespace {

void writeLine(llvm::raw_ostream &out, const ImageReport &image, Severity severity, Check check,
               std::string_view text) {
  using Colors = llvm::raw_ostream::Colors;
  constexpr std::array colors{Colors::SAVEDCOLOR, Colors::CYAN, Colors::MAGENTA, Colors::RED};
  out << printable(image.label()) << ": ";
  out.changeColor(colors[size_t(severity)], /*Bold=*/true) << nameOf(severity) << ":";
  out.resetColor() << " " << printable(text) << " [" << infoOf(check).id << "]\n";
}

std::string verdict(uint64_t errors, uint64_t warnings) {
  return concat(Counted{errors, "error", "errors"}, ", ", Counted{warnings, "warning", "warnings"});
}

std::string describeTotals(const Totals &totals) {
  if (totals.indexes == 0)
    return "no index checked";
  return concat(
      "checked ", Counted{totals.indexes, "index", "indexes"}, ", ",
      Counted{totals.names, "name", "names"}, ", ", Counted{totals.entries, "entry", "entries"},
      " and ", Counted{totals.parents, "parent", "parents"}, " against ",
      Counted{totals.dies, "DIE", "DIEs"}, " in ", Counted{totals.units, "unit", "units"});
}

void writeCrashTotal(const Report &report, llvm::raw_ostream &out) {
  writeRows(report.images, out);
  if (uint64_t count = report.debuggerFaultCount())
    out << concat(Counted{count, "fault", "faults"},
                  " that only a debugger meets; run without --crash-reports for the list\n");
  uint64_t rows = 0;
  uint64_t baselined = 0;
  for (const ImageReport &image : report.images) {
    rows += image.row.has_value();
    baselined += report.baselinedCount(image);
  }
  out << concat(Counted{rows, "row", "rows"}, ": ",
                verdict(report.count(Severity::Error), report.count(Severity::Warning)));
  if (baselined != 0)
    out << ", and " << baselined << " in the baseline";
  out << "\n";
}

} // namespace

std::string printable(std::string_view bytes) {
  std::wstring characters;
  llvm::ConvertUTF8toWide(llvm::json::fixUTF8(bytes), characters);
  std::ranges::replace_if(characters, std::not_fn(llvm::sys::unicode::isPrintable), L'\uFFFD');
  std::string text;
  llvm::convertWideToUTF8(characters, text);
  return text;
}

void writeText(const Report &report, const ImageReport &image, llvm::raw_ostream &out) {
  for (const Finding *finding : report.shown(image))
    writeLine(out, image, report.severities[finding->check], finding->check, describe(*finding));
  for (Check check : report.capped(image))
    writeLine(out, image, Severity::Note, check, describeOmitted(image, check));
  if (!image.error.empty() || image.row || image.hasOnlyFindings)
    return;
  out << printable(image.label()) << ": "
      << (image.debugFile.empty() ? describeTotals(image.totals)
                                  : "its debug info is in " + printable(image.debugFile))
      << ": "
      << verdict(report.count(image, Severity::Error), report.count(image, Severity::Warning));
  if (uint64_t count = report.baselinedCount(image))
    out << ", and " << count << " in the baseline";
  if (const Coverage &coverage = image.totals.coverage; coverage.codeBytes != 0)
    out << "; " << coverage.percent() << " of the code has a function and a line";
  out << "\n";
}

void writeRows(std::span<const ImageReport> images, llvm::raw_ostream &out) {
  size_t statusWidth = 0;
  size_t idWidth = 1;
  size_t archWidth = 1;
  for (const ImageReport &image : images) {
    if (!image.row)
      continue;
    statusWidth = std::max(statusWidth, nameOf(image.row->status).size());
    idWidth = std::max(idWidth, image.row->id.size());
    archWidth = std::max(archWidth, image.arch.size());
  }
  auto orDash = [](const std::string &text) { return text.empty() ? "-" : text; };
  for (const ImageReport &image : images) {
    if (!image.row)
      continue;
    const Row &row = *image.row;
    const Coverage &coverage = image.totals.coverage;
    out << llvm::left_justify(nameOf(row.status), statusWidth + 2)
        << llvm::left_justify(orDash(row.id), idWidth + 2)
        << llvm::left_justify(orDash(image.arch), archWidth)
        << llvm::right_justify(coverage.codeBytes == 0 ? "-" : coverage.percent(), 8) << "  "
        << printable(concat(image.path, row.advice.empty() ? "" : ": ", row.advice)) << "\n";
  }
}

void writeTextTotal(const Report &report, llvm::raw_ostream &out) {
  if (report.audience == Audience::CrashReports)
    writeCrashTotal(report, out);
  else if (report.images.size() > 1)
    out << report.images.size()
        << " inputs: " << verdict(report.count(Severity::Error), report.count(Severity::Warning))
        << ", " << report.unreadableCount() << " unreadable\n";
}

} // namespace dsymkit::verify
