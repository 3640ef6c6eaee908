#include "report/Report.h"

#include "llvm/Support/ConvertUTF.h"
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
  if (!image.error.empty())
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

void writeTextTotal(const Report &report, llvm::raw_ostream &out) {
  if (report.images.size() > 1)
    out << report.images.size()
        << " inputs: " << verdict(report.count(Severity::Error), report.count(Severity::Warning))
        << ", " << report.unreadableCount() << " unreadable\n";
}

} // namespace dsymkit::verify
