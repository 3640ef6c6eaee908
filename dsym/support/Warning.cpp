#include "support/Warning.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <fnmatch.h>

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

/// A pattern may fit the whole path or the file's name. For `lib.a(member.o)`, it may also fit
/// those of the archive.
bool fitsPath(const std::string &glob, StringRef path) {
  auto fits = [&](StringRef text) { return fnmatch(glob.c_str(), text.str().c_str(), 0) == 0; };
  StringRef file = path.ends_with(")") ? path.rsplit('(').first : path;
  return !path.empty() && llvm::any_of(std::array{path, file}, [&](StringRef each) {
    return fits(each) || fits(llvm::sys::path::filename(each));
  });
}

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

IgnoreRule IgnoreRule::parse(StringRef text) {
  auto [wanted, glob] = text.split('=');
  if (glob.empty() && text.contains('='))
    fail("'" + text + "' has no pattern after the =");
  for (auto [id, name] : warningNames)
    if (name == wanted)
      return {id, glob.str()};
  fail("'" + wanted + "' is not one of " + llvm::join(llvm::make_second_range(warningNames), ", "));
}

bool IgnoreRule::appliesTo(const Warning &warning) const {
  return id == warning.id &&
         (glob.empty() || fitsPath(glob, warning.input) || fitsPath(glob, warning.importer));
}

} // namespace dsymkit
