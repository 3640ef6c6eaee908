// JUnit XML: one test case for each image.

#include "report/Report.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace dsymkit::verify {
namespace {

std::string escaped(std::string_view printableText) {
  std::string xml;
  llvm::raw_string_ostream stream(xml);
  llvm::printHTMLEscaped(printableText, stream);
  return xml;
}

enum class Outcome : uint8_t { Passed, Skipped, Failed, Unreadable };

Outcome outcomeOf(const Report &report, const ImageReport &image) {
  if (!image.error.empty())
    return Outcome::Unreadable;
  if (report.count(image, Severity::Error) != 0)
    return Outcome::Failed;
  bool isChecked =
      image.row || image.totals.indexes != 0 || image.totals.dies != 0 || !image.debugFile.empty();
  return isChecked ? Outcome::Passed : Outcome::Skipped;
}

void writeTestCase(const Report &report, const ImageReport &image, llvm::raw_ostream &out) {
  std::string log;
  llvm::raw_string_ostream logStream(log);
  writeText(report, image, logStream);
  writeRows({&image, 1}, logStream);

  out << R"(    <testcase classname="dsymkit-verify" name=")" << escaped(printable(image.label()))
      << "\">\n      ";
  switch (outcomeOf(report, image)) {
  case Outcome::Unreadable:
    out << "<error message=\"" << escaped(printable(image.error)) << "\"/>";
    break;
  case Outcome::Failed:
    out << "<failure message=\"" << (image.row ? concat(nameOf(image.row->status), ": ") : "")
        << concat(Counted{report.count(image, Severity::Error), "error", "errors"}) << "\">"
        << escaped(log) << "</failure>";
    break;
  case Outcome::Skipped:
    out << "<skipped message=\"no index checked\"/>";
    [[fallthrough]];
  case Outcome::Passed:
    out << "<system-out>" << escaped(log) << "</system-out>";
  }
  out << "\n    </testcase>\n";
}

} // namespace

void writeJUnit(const Report &report, llvm::raw_ostream &out) {
  auto count = [&](Outcome outcome) {
    return llvm::count_if(report.images, [&](const ImageReport &image) {
      return outcomeOf(report, image) == outcome;
    });
  };
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      << R"(  <testsuite name="dsymkit-verify" tests=")" << report.images.size() << "\" failures=\""
      << count(Outcome::Failed) << "\" errors=\"" << count(Outcome::Unreadable) << "\" skipped=\""
      << count(Outcome::Skipped) << "\">\n";
  for (const ImageReport &image : report.images)
    writeTestCase(report, image, out);
  out << "  </testsuite>\n</testsuites>\n";
}

} // namespace dsymkit::verify
