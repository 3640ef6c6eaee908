#include "cli/LinkDiagnostics.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <fnmatch.h>

namespace dsymkit {
namespace {

/// Fewer warnings than this are quick to read, and each says more than a count would.
constexpr size_t fewestToJoin = 10;

/// A pattern may fit the whole path or the file's name. For `lib.a(member.o)`, it may also fit
/// those of the archive.
bool fitsPath(const std::string &glob, StringRef path) {
  auto fits = [&](StringRef text) { return fnmatch(glob.c_str(), text.str().c_str(), 0) == 0; };
  StringRef file = path.ends_with(")") ? path.rsplit('(').first : path;
  return !path.empty() && llvm::any_of(std::array{path, file}, [&](StringRef each) {
    return fits(each) || fits(llvm::sys::path::filename(each));
  });
}

bool applies(const IgnoreRule &rule, const Warning &warning) {
  return rule.id == warning.id && (rule.glob.empty() || fitsPath(rule.glob, warning.input) ||
                                   fitsPath(rule.glob, warning.importer));
}

std::string messageOf(const Warning &warning, size_t count = 1) {
  std::string text = warning.text();
  if (!warning.importer.empty())
    text += " (imported by " + warning.importer + ")";
  if (count > 1)
    text += " (the first of " + llvm::utostr(count) + " warnings like it; --verbose prints all)";
  return text + " [" + nameOf(warning.id).str() + "]";
}

} // namespace

IgnoreRule parseIgnoreRule(StringRef text) {
  auto [name, glob] = text.split('=');
  if (glob.empty() && text.contains('='))
    fail("'" + text + "' has no pattern after the =");
  for (WarningId id : warningIds())
    if (nameOf(id) == name)
      return {id, glob.str()};
  auto names = llvm::map_to_vector(warningIds(), [](WarningId id) { return nameOf(id); });
  fail("'" + name + "' is not one of " + llvm::join(names, ", "));
}

void LinkDiagnostics::warning(const Warning &warning) {
  if (llvm::any_of(ignored, [&](const IgnoreRule &rule) { return applies(rule, warning); }))
    return;
  ++warnings;
  ++counts[warning.id];
  // dsymutil explains a warning in the lines after it, which go out at once.
  if (printsEachWarning || warning.id == WarningId::Dsymutil)
    printWarning(messageOf(warning));
  else
    waiting.push_back(warning);
}

/// Warnings with one id and one cause are a group, if they are many. The rest are grouped by id
/// alone, since a cause may hold a symbol's name or a file's time.
void LinkDiagnostics::flush() {
  Warnings all = std::exchange(waiting, {});
  using Group = std::pair<WarningId, StringRef>;
  std::map<Group, size_t> sameCause, sizes;
  for (const Warning &each : all)
    ++sameCause[{each.id, each.cause}];
  auto groupOf = [&](const Warning &each) {
    Group exact(each.id, each.cause);
    return sameCause[exact] >= fewestToJoin ? exact : Group(each.id, "");
  };
  for (const Warning &each : all)
    ++sizes[groupOf(each)];
  for (const Warning &each : all) {
    size_t &size = sizes[groupOf(each)];
    if (size >= fewestToJoin)
      printWarning(messageOf(each, std::exchange(size, 0)));
    else if (size > 0)
      printWarning(messageOf(each));
  }
}

} // namespace dsymkit
