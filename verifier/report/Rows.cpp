#include "report/Rows.h"

#include "llvm/ADT/StringRef.h"

#include <algorithm>

namespace dsymkit::verify {
namespace {

std::string spellId(const Slice &binary) {
  if (!binary.isMachO || binary.id.empty())
    return llvm::StringRef(binary.id).lower();
  std::string uuid = binary.id;
  for (size_t dash : {20, 16, 12, 8})
    uuid.insert(dash, "-");
  return uuid;
}

std::string adviseOnMissingFile(const Slice &binary) {
  if (binary.isMachO && binary.id.empty())
    return "link it with a UUID, since a dSYM is found by that";
  if (binary.isMachO)
    return "build it with DEBUG_INFORMATION_FORMAT=dwarf-with-dsym, or get its dSYM from its "
           "vendor";
  if (binary.debugLink)
    return concat("add its debug file, ", binary.debugLink->name);
  if (binary.id.empty())
    return "link it with --build-id, and add its debug file";
  return "add the debug file that has its build id";
}

/// The status and the advice.
std::pair<Status, std::string> judge(const Slice *binary, const ImageReport &image,
                                     const PerCheck<Severity> &severities) {
  auto has = [&](Check check) { return image.findings.count(check) != 0; };
  auto isDamage = [&](const CheckInfo &info) {
    return crashEffectOf(info.check) == CrashEffect::Damage && has(info.check) &&
           severities[info.check] != Severity::Off && info.check != Check::DiscardedOverlap;
  };
  std::string debugFile = image.debugFile.empty() ? "it" : image.debugFile;
  if (!binary || has(Check::FileDamaged) || std::ranges::any_of(allChecks, isDamage))
    return {Status::Damaged, concat("restore ", debugFile, " from the build, or build it again")};
  if (has(Check::DiscardedOverlap) && severities[Check::DiscardedOverlap] != Severity::Off)
    return {Status::Damaged,
            concat("run dsymkit-shrink on ", debugFile, " to drop the discarded code")};
  if (has(Check::DebugFileStale))
    return {Status::Stale, concat("replace its ", binary->isMachO ? "dSYM" : "debug file",
                                  " with the one from this build")};
  if (has(Check::NoDebugInfo) && (binary->isDebugFile || !image.debugFile.empty()))
    return {Status::Missing, concat("make ", debugFile, " before the program is stripped")};
  if (has(Check::NoDebugInfo))
    return {Status::Missing, adviseOnMissingFile(*binary)};
  if (has(Check::SplitUnitMissing))
    return {Status::Missing, "put its .dwp or its .dwo files beside it"};
  if (has(Check::SharedFileMissing))
    return {Status::Missing, "add the shared file that dwz made with it"};
  if (has(Check::SymbolsOnly))
    return {Status::SymbolsOnly, "for files and lines, build it with -g, or ask its vendor"};
  if (has(Check::HiddenNames))
    return {Status::Partial, "give the symbolizer its file from BCSymbolMaps too"};
  if (has(Check::PartialCoverage) || has(Check::Coverage))
    return {Status::Partial,
            concat("make ", debugFile, " again from all of its objects, each built with -g")};
  return {Status::Good, binary->hasCode || image.totals.hasFunctions ? "" : "it has no code"};
}

} // namespace

Row makeRow(const Slice *binary, const ImageReport &image, const PerCheck<Severity> &severities) {
  auto [status, advice] = judge(binary, image, severities);
  return {binary ? spellId(*binary) : "", status, std::move(advice)};
}

} // namespace dsymkit::verify
