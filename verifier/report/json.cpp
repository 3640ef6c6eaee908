// The two JSON formats: our own, and SARIF 2.1.0.

#include "report/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace dsymkit::verify {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

Value text(std::string_view bytes) { return llvm::json::fixUTF8(bytes); }

Value textOrNull(std::string_view bytes) { return bytes.empty() ? nullptr : text(bytes); }

void write(Object document, llvm::raw_ostream &out) {
  llvm::json::OStream(out, /*IndentSize=*/2).value(std::move(document));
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

Object toJson(const Report &report, const ImageReport &image) {
  Array findings;
  for (const Finding *finding : report.shown(image))
    findings.push_back(toJson(report, *finding));
  Object omitted;
  for (Check check : report.capped(image))
    omitted[llvm::StringRef(infoOf(check).id)] = image.findings.omitted(check);
  const Totals &totals = image.totals;
  return Object{
      {"path", text(image.path)},
      {"member", textOrNull(image.member)},
      {"arch", textOrNull(image.arch)},
      {"unreadable", textOrNull(image.error)},
      {"checked", Object{{"indexes", totals.indexes},
                         {"names", totals.names},
                         {"entries", totals.entries},
                         {"parents", totals.parents},
                         {"dies", totals.dies},
                         {"units", totals.units}}},
      {"errors", report.count(image, Severity::Error)},
      {"warnings", report.count(image, Severity::Warning)},
      {"findings", std::move(findings)},
      {"omitted", std::move(omitted)},
  };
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
  Object location{
      {"physicalLocation", Object{{"artifactLocation", Object{{"uri", uriOf(image.path)}}}}}};
  if (!name.empty())
    location["logicalLocations"] = Array{Object{{"fullyQualifiedName", text(name)}}};
  return Object{{"level", text(level)},
                {"message", Object{{"text", text(concat(image.label(), ": ", message))}}},
                {"locations", Array{std::move(location)}}};
}

Array sarifRules() {
  Array rules;
  for (const CheckInfo &info : allChecks)
    rules.push_back(
        Object{{"id", text(info.id)}, {"shortDescription", Object{{"text", text(info.summary)}}}});
  return rules;
}

} // namespace

void writeJson(const Report &report, llvm::raw_ostream &out) {
  Array inputs;
  for (const ImageReport &image : report.images)
    inputs.push_back(toJson(report, image));
  write(Object{{"schemaVersion", 1},
               {"inputs", std::move(inputs)},
               {"errors", report.count(Severity::Error)},
               {"warnings", report.count(Severity::Warning)},
               {"unreadable", report.unreadableCount()}},
        out);
}

void writeSarif(const Report &report, llvm::raw_ostream &out) {
  Array results;
  Array notifications;
  for (const ImageReport &image : report.images) {
    for (const Finding *finding : report.shown(image)) {
      Object result = sarifMessage(image, nameOf(report.severities[finding->check]),
                                   describe(*finding), finding->name);
      result["ruleId"] = text(infoOf(finding->check).id);
      results.push_back(std::move(result));
    }
    for (Check check : report.capped(image))
      notifications.push_back(sarifMessage(
          image, "note", concat(infoOf(check).id, ": ", describeOmitted(image, check))));
    if (!image.error.empty())
      notifications.push_back(sarifMessage(image, "error", image.error));
  }
  Object driver{{"name", "dsymkit-verify"}, {"version", DSYMKIT_VERSION}, {"rules", sarifRules()}};
  Object invocation{{"executionSuccessful", report.unreadableCount() == 0},
                    {"toolExecutionNotifications", std::move(notifications)}};
  Object run{{"tool", Object{{"driver", std::move(driver)}}},
             {"invocations", Array{std::move(invocation)}},
             {"results", std::move(results)}};
  write(Object{{"version", "2.1.0"}, {"runs", Array{std::move(run)}}}, out);
}

} // namespace dsymkit::verify
