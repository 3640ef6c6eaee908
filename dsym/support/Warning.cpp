#include "support/Warning.h"

#include "llvm/ADT/STLExtras.h"

namespace dsymkit {
namespace {

/// Build scripts hold these names, so a name never changes.
constexpr std::pair<WarningId, StringRef> warningNames[] = {
    {WarningId::MissingObject, "missing-object"},
    {WarningId::MissingModule, "missing-module"},
    {WarningId::StaleObject, "stale-object"},
    {WarningId::StaleModule, "stale-module"},
    {WarningId::UnreadableObject, "unreadable-object"},
    {WarningId::NoDebugInfo, "no-debug-info"},
    {WarningId::MissingSymbol, "missing-symbol"},
    {WarningId::DamagedUnit, "damaged-unit"},
    {WarningId::DamagedAttribute, "damaged-attribute"},
    {WarningId::DamagedLines, "damaged-lines"},
    {WarningId::DamagedMacros, "damaged-macros"},
    {WarningId::DamagedFrames, "damaged-frames"},
    {WarningId::UnknownAttribute, "unknown-attribute"},
    {WarningId::NoDebugMap, "no-debug-map"},
    {WarningId::MissingDsym, "missing-dsym"},
    {WarningId::MergedLibrary, "merged-library"},
    {WarningId::SwiftModule, "swift-module"},
    {WarningId::SwiftInterface, "swift-interface"},
    {WarningId::SwiftReflection, "swift-reflection"},
    {WarningId::Remarks, "remarks"},
    {WarningId::PseudoProbes, "pseudo-probes"},
    {WarningId::BuildConfig, "build-config"},
    {WarningId::InfoPlist, "info-plist"},
    {WarningId::UnknownOption, "unknown-option"},
    {WarningId::Dsymutil, "dsymutil"},
    {WarningId::Fat64, "fat64"},
    {WarningId::IncompleteIndex, "incomplete-index"},
    {WarningId::ReplacedIndex, "replaced-index"},
};

} // namespace

Warning Warning::about(StringRef path) const {
  Warning copy = *this;
  copy.input = path;
  return copy;
}

Warning Warning::naming(StringRef path) const {
  Warning copy = about(path);
  copy.causeNamesInput = true;
  return copy;
}

Warning Warning::inSlice(StringRef architectureName) const {
  Warning copy = *this;
  copy.architecture = architectureName;
  return copy;
}

std::string Warning::text() const {
  return (architecture.empty() ? "" : "(" + architecture + ") ") +
         (input.empty() || causeNamesInput ? "" : input + ": ") + cause +
         (loss.empty() ? "" : "; " + loss);
}

WarningId idOf(const Error &error, WarningId otherwise) {
  const auto *known = dynamic_cast<const ErrorWithId *>(&error);
  return known ? known->id : otherwise;
}

StringRef nameOf(WarningId id) {
  const auto *row = llvm::find_if(warningNames, [&](const auto &row) { return row.first == id; });
  assert(row != std::end(warningNames) && "each id has a name");
  return row->second;
}

std::vector<WarningId> warningIds() {
  auto ids = llvm::make_first_range(warningNames);
  return {ids.begin(), ids.end()};
}

} // namespace dsymkit
