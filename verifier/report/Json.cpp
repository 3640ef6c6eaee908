// The two JSON formats: our own, and SARIF 2.1.0. Both are written one finding at a time.

#include "report/Baseline.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace dsymkit::verify {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::OStream;
using llvm::json::Value;

Value text(std::string_view bytes) {
  return llvm::json::isUTF8(bytes) ? std::string(bytes) : llvm::json::fixUTF8(bytes);
}

Value textOrNull(std::string_view bytes) { return bytes.empty() ? nullptr : text(bytes); }

void write(llvm::raw_ostream &out, llvm::function_ref<void(OStream &)> writeMembers) {
  OStream json(out, /*IndentSize=*/2);
  json.object([&] { writeMembers(json); });
  out << "\n";
}

Object toJson(const Report &report, const Finding &finding) {
  return Object{
      {"id", text(infoOf(finding.check).id)},
      {"severity", text(nameOf(report.severities[finding.check]))},
      {"message", text(finding.message)},
      {"section", textOrNull(finding.place.section)},
      {"offset", finding.place.section.empty() ? Value(nullptr) : Value(finding.place.offset)},
      {"name", textOrNull(finding.name)},
      {"parentFound", textOrNull(finding.parentFound)},
      {"parentExpected", textOrNull(finding.parentExpected)},
  };
}

Value toJson(const Coverage &coverage) {
  if (coverage.codeBytes == 0)
    return nullptr;
  return Object{{"codeBytes", coverage.codeBytes}, {"coveredBytes", coverage.coveredBytes}};
}

Object toJson(const Report &report, const ImageReport &image, const Row &row) {
  return Object{{"id", textOrNull(row.id)},
                {"status", text(nameOf(row.status))},
                {"advice", textOrNull(row.advice)},
                {"debuggerFaults", report.debuggerFaultCount(image)}};
}

void writeInput(const Report &report, const ImageReport &image, OStream &json) {
  const Totals &totals = image.totals;
  json.attribute("path", text(image.path));
  json.attribute("member", textOrNull(image.member));
  json.attribute("arch", textOrNull(image.arch));
  json.attribute("unreadable", textOrNull(image.error));
  json.attribute("debugFile", textOrNull(image.debugFile));
  json.attribute("row", image.row ? toJson(report, image, *image.row) : Value(nullptr));
  json.attribute("checked", Object{{"indexes", totals.indexes},
                                   {"names", totals.names},
                                   {"entries", totals.entries},
                                   {"parents", totals.parents},
                                   {"dies", totals.dies},
                                   {"units", totals.units}});
  json.attribute("coverage", toJson(totals.coverage));
  json.attribute("errors", report.count(image, Severity::Error));
  json.attribute("warnings", report.count(image, Severity::Warning));
  json.attribute("baselined", report.baselinedCount(image));
  json.attributeArray("findings", [&] {
    for (const Finding *finding : report.shown(image))
      json.value(toJson(report, *finding));
  });
  json.attributeObject("omitted", [&] {
    for (Check check : report.capped(image))
      json.attribute(infoOf(check).id, image.findings.omitted(check));
  });
}

std::string uriOf(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (char byte : path) {
    if (llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte))
      uri += byte;
    else
      uri += "%" + llvm::toHex(llvm::StringRef(&byte, 1));
  }
  return uri;
}

Object sarifMessage(const ImageReport &image, std::string_view level, std::string_view message,
                    std::string_view name = {}) {
  // GitHub requires a region, even of a file that has no lines.
  Object region{{"startLine", 1}, {"startColumn", 1}, {"endLine", 1}, {"endColumn", 1}};
  Object location{
      {"physicalLocation", Object{{"artifactLocation", Object{{"uri", uriOf(image.path)}}},
                                  {"region", std::move(region)}}}};
  if (!name.empty())
    location["logicalLocations"] = Array{Object{{"fullyQualifiedName", text(name)}}};
  return Object{{"level", text(level)},
                {"message", Object{{"text", text(concat(image.label(), ": ", message))}}},
                {"locations", Array{std::move(location)}}};
}

Array sarifRules() {
  Array rules;
  for (const CheckInfo &info : allChecks) {
    std::string help = concat(info.summary, ". What it costs: ", info.cost, ".");
    Object configuration = info.severity == Severity::Off
                               ? Object{{"enabled", false}}
                               : Object{{"level", text(nameOf(info.severity))}};
    rules.push_back(Object{{"id", text(info.id)},
                           {"shortDescription", Object{{"text", text(info.summary)}}},
                           {"fullDescription", Object{{"text", help}}},
                           {"help", Object{{"text", help}}},
                           {"defaultConfiguration", std::move(configuration)}});
  }
  return rules;
}

void writeSarifResults(const Report &report, const ImageReport &image, OStream &json) {
  // Code scanning takes results with one fingerprint for one alert, so repeats are numbered.
  std::map<uint64_t, uint64_t> repeats;
  std::map<uint64_t, uint64_t> alerts;
  for (const Finding *finding : report.shown(image)) {
    Object result = sarifMessage(image, nameOf(report.severities[finding->check]),
                                 describe(*finding), finding->name);
    result["ruleId"] = text(infoOf(finding->check).id);
    uint64_t fingerprint = fingerprintOf(image, *finding, Figures::KeptForCoverage);
    std::string unique = concat(llvm::utohexstr(fingerprint), ":", ++repeats[fingerprint]);
    // GitHub reads only this one. An alert for low coverage stays the same one as its figures move.
    uint64_t kind = fingerprintOf(image, *finding, Figures::Dropped);
    std::string alert = concat(llvm::utohexstr(kind, /*LowerCase=*/true), ":", ++alerts[kind]);
    result["partialFingerprints"] =
        Object{{"dsymkit/v1", unique}, {"primaryLocationLineHash", alert}};
    json.value(std::move(result));
  }
}

/// A result for a good row would become an alert, so the rows are a property of the run.
Array sarifRows(const Report &report) {
  Array rows;
  for (const ImageReport &image : report.images) {
    if (!image.row)
      continue;
    Object row = toJson(report, image, *image.row);
    row["path"] = text(image.path);
    row["arch"] = textOrNull(image.arch);
    row["debugFile"] = textOrNull(image.debugFile);
    row["coverage"] = toJson(image.totals.coverage);
    rows.push_back(std::move(row));
  }
  return rows;
}

Object sarifInvocation(const Report &report) {
  Array notifications;
  for (const ImageReport &image : report.images) {
    for (Check check : report.capped(image))
      notifications.push_back(sarifMessage(
          image, "note", concat(infoOf(check).id, ": ", describeOmitted(image, check))));
    if (!image.error.empty())
      notifications.push_back(sarifMessage(image, "error", image.error));
  }
  return Object{{"executionSuccessful", report.unreadableCount() == 0},
                {"toolExecutionNotifications", std::move(notifications)}};
}

} // namespace

void writeJson(const Report &report, llvm::raw_ostream &out) {
  write(out, [&](OStream &json) {
    json.attribute("schemaVersion", 1);
    json.attribute("errors", report.count(Severity::Error));
    json.attribute("warnings", report.count(Severity::Warning));
    json.attribute("unreadable", report.unreadableCount());
    json.attributeArray("inputs", [&] {
      for (const ImageReport &image : report.images)
        json.object([&] { writeInput(report, image, json); });
    });
  });
}

void writeSarif(const Report &report, llvm::raw_ostream &out) {
  auto writeRun = [&](OStream &json) {
    Object driver{
        {"name", "dsymkit-verify"}, {"version", DSYMKIT_VERSION}, {"rules", sarifRules()}};
    json.attribute("tool", Object{{"driver", std::move(driver)}});
    json.attribute("invocations", Array{sarifInvocation(report)});
    if (report.audience == Audience::CrashReports)
      json.attribute("properties", Object{{"rows", sarifRows(report)}});
    json.attributeArray("results", [&] {
      for (const ImageReport &image : report.images)
        writeSarifResults(report, image, json);
    });
  };
  write(out, [&](OStream &json) {
    json.attribute("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json.attribute("version", "2.1.0");
    json.attributeArray("runs", [&] { json.object([&] { writeRun(json); }); });
  });
}

} // namespace dsymkit::verify
