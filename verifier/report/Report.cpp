#include "report/Report.h"

namespace dsymkit::verify {

std::string ImageReport::label() const {
  return concat(path, member.empty() ? "" : concat("(", member, ")"),
                isOneOfSeveralArchs ? concat(" (", arch, ")") : "");
}

std::vector<const Finding *> Report::shown(const ImageReport &image) const {
  std::vector<const Finding *> findings;
  for (const Finding &finding : image.findings.kept())
    if (severities[finding.check] != Severity::Off)
      findings.push_back(&finding);
  return findings;
}

std::vector<Check> Report::capped(const ImageReport &image) const {
  std::vector<Check> checks;
  for (const CheckInfo &info : allChecks)
    if (severities[info.check] != Severity::Off && image.findings.omitted(info.check) != 0)
      checks.push_back(info.check);
  return checks;
}

uint64_t Report::count(const ImageReport &image, Severity severity) const {
  uint64_t total = 0;
  for (const CheckInfo &info : allChecks)
    if (severities[info.check] == severity)
      total += image.findings.count(info.check);
  return total;
}

uint64_t Report::count(Severity severity) const {
  uint64_t total = 0;
  for (const ImageReport &image : images)
    total += count(image, severity);
  return total;
}

uint64_t Report::baselinedCount(const ImageReport &image) const {
  uint64_t total = 0;
  for (const CheckInfo &info : allChecks)
    if (severities[info.check] >= Severity::Warning)
      total += image.baselined[info.check];
  return total;
}

uint64_t Report::unreadableCount() const {
  uint64_t total = 0;
  for (const ImageReport &image : images)
    total += !image.error.empty();
  return total;
}

uint64_t Report::debuggerFaultCount(const ImageReport &image) const {
  uint64_t total = 0;
  for (const CheckInfo &info : allChecks)
    if (severities[info.check] >= Severity::Warning)
      total += image.findings.debuggerOnly(info.check);
  return total;
}

uint64_t Report::debuggerFaultCount() const {
  uint64_t total = 0;
  for (const ImageReport &image : images)
    total += debuggerFaultCount(image);
  return total;
}

std::string_view nameOf(Status status) {
  constexpr std::array names{"good", "partial", "symbols only", "stale", "missing", "damaged"};
  return names[size_t(status)];
}

std::string_view nameOf(Severity severity) {
  constexpr std::array names{"off", "note", "warning", "error"};
  return names[size_t(severity)];
}

std::string describe(const Finding &finding) {
  const Place &place = finding.place;
  return concat(place.section.empty() ? "" : concat(place.section, "+", Hex{place.offset}, ": "),
                finding.name, finding.name.empty() ? "" : ": ", finding.message);
}

std::string describeOmitted(const ImageReport &image, Check check) {
  return concat(image.findings.omitted(check), " more not shown; --max-errors=0 shows all");
}

} // namespace dsymkit::verify
