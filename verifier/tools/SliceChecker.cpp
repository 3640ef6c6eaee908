#include "tools/SliceChecker.h"

#include "contents/ForbiddenPaths.h"
#include "report/Rows.h"
#include "support/Progress.h"

#include <algorithm>

namespace dsymkit::verify {
namespace {

std::string folderOf(const std::string &path) { return path.substr(0, path.rfind('/') + 1); }

void reportNoDebugFile(const Slice &slice, Findings &findings) {
  if (slice.debugLink)
    findings.add(Check::NoDebugInfo, {}, "the file has no debug info, and its debug file, ",
                 slice.debugLink->name, ", is not among the inputs");
  else
    findings.add(Check::NoDebugInfo, {}, "the file has no debug info, and no ",
                 slice.isMachO ? "dSYM among the inputs has its UUID"
                               : "debug file among the inputs has its build id");
}

void reportStale(const Pairing::Match &match, Findings &findings) {
  findings.add(Check::DebugFileStale, {}, "its debug file is stale: ", match.whyStale);
}

/// ELF's start-up code and Swift's compatibility libraries have no DWARF, and can be most of a
/// file.
bool isMostlyUncovered(const Coverage &coverage, const Slice &slice) {
  constexpr uint64_t maxStartUpBytes = 2 << 10;
  constexpr uint64_t maxSwiftRuntimeBytes = 16 << 10;
  uint64_t allowed = coverage.hasSwiftRuntime ? maxSwiftRuntimeBytes
                     : slice.isMachO          ? 0
                                              : maxStartUpBytes;
  return coverage.codeBytes - coverage.coveredBytes > std::max(coverage.coveredBytes, allowed);
}

} // namespace

SliceChecker::SliceChecker(const VerifyOptions &options)
    : options(options), pairing(options.audience) {
  if (const std::optional<std::string> &path = options.binary)
    binary = {*path, select(openContainer(*path))};
}

void SliceChecker::add(const std::string &path) {
  try {
    std::vector<Slice> slices = openContainer(path);
    pairing.add(path, slices);
    if (!slices.empty() && slices.front().isMachO && slices.front().isDebugFile)
      foldersWithDsyms.insert(folderOf(path));
  } catch (const InputError &) { // reported in its turn
    pairing.addUnreadable(path);
  }
}

std::vector<Slice> SliceChecker::select(std::vector<Slice> slices) const {
  std::erase_if(slices, [&](const Slice &slice) {
    return !options.archs.empty() && std::ranges::count(options.archs, slice.arch) == 0;
  });
  return slices;
}

void SliceChecker::verify(const std::string &path, const Slice &slice, WithoutUnits withoutUnits,
                          ImageReport &image) const {
  std::vector<std::string> paths{path};
  std::ranges::copy(pairing.programsOf(path), std::back_inserter(paths));
  if (binary)
    paths.push_back(binary->path);
  if (const std::optional<SharedLink> &link = slice.sharedLink; link && slice.hasDwarf)
    if (std::string why = pairing.whySharedFileIsMissing(path, *link); !why.empty())
      image.findings.add(Check::SharedFileMissing, {}, "the file that holds its shared DWARF, ",
                         why);
  Progress::startStage("loading sections");
  Image loaded = slice.load(options.settings.depth);
  image.totals = verifyImage(loaded, paths, options.settings, image.findings);
  if (!image.totals.hasUnits && withoutUnits == WithoutUnits::Report)
    reportNoUnits(loaded, image.findings);
}

void SliceChecker::check(std::span<const Slice> slices, size_t position, ImageReport &image) const {
  const Slice &slice = slices[position];
  if (binary && position == 0)
    checkCoversArchs(*binary, slices, image.findings);
  if (!slice.load)
    return image.findings.add(Check::NoDebugInfo, {},
                              "this is LLVM bitcode or other data, which holds no DWARF");
  if (binary)
    checkBelongsTo(*binary, image.path, slice, image.findings);
  const Pairing::Match *match =
      slice.member.empty() ? pairing.matchOf(image.path, slice.arch) : nullptr;
  if (match && !match->whyStale.empty())
    reportStale(*match, image.findings);
  else if (match && !match->debugFile.empty())
    image.debugFile = match->debugFile;
  else if (match && slice.debugLink)
    reportNoDebugFile(slice, image.findings);
  else
    return verify(image.path, slice, WithoutUnits::Report, image);
  searchStripped(slice, image.findings);
}

/// Stripping an ELF program leaves some strings that are not loaded, such as its command lines.
void SliceChecker::searchStripped(const Slice &program, Findings &findings) const {
  if (program.isMachO || options.settings.policy.forbiddenPaths.empty())
    return;
  Image loaded = program.load(options.settings.depth);
  PathFinder finder(options.settings.policy.forbiddenPaths);
  finder.checkImage(loaded);
  PathFinder::report({&finder, 1}, findings);
}

bool SliceChecker::needsRow(const std::string &path, const Slice &slice) const {
  return slice.isLinked && slice.member.empty() && !pairing.isMatched(path, slice.arch) &&
         !pairing.isInWholeArchive(path);
}

void SliceChecker::checkForCrashes(const Slice &slice, ImageReport &image) {
  if (needsRow(image.path, slice)) {
    try {
      checkBinary(slice, image);
    } catch (const OpenError &) {
      throw;
    } catch (const InputError &error) {
      image.findings.add(Check::FileDamaged, {},
                         image.debugFile.empty() ? "the file" : image.debugFile,
                         " cannot be read: ", error.what());
    }
    image.row = makeRow(&slice, image, options.severities);
    return;
  }

  // No crash needs this file, but it is shipped with the rest.
  image.hasOnlyFindings = true;
  if (options.settings.policy.forbiddenPaths.empty() || !slice.load ||
      pairing.isMatched(image.path, slice.arch))
    return;
  ImageReport all;
  verify(image.path, slice, WithoutUnits::Accept, all);
  for (const Finding &finding : all.findings.kept())
    if (finding.check == Check::ForbiddenPath)
      image.findings.addLazily(finding.check, [&] { return finding; });
}

void SliceChecker::checkBinary(const Slice &slice, ImageReport &image) {
  const Pairing::Match *match = pairing.matchOf(image.path, slice.arch);
  if (!match)
    return checkSymbolSource(image.path, slice, image);
  if (!match->debugFile.empty() && match->whyStale.empty()) {
    image.debugFile = match->debugFile;
    checkDebugFile(slice, image);
  } else if (slice.hasCode) { // unlike the stub that Xcode leaves of a static framework
    if (!match->whyStale.empty())
      reportStale(*match, image.findings);
    else if (slice.hasSymbols && !slice.debugLink)
      return checkSymbolSource(image.path, slice, image);
    else
      reportNoDebugFile(slice, image.findings);
  }
  searchStripped(slice, image.findings);
}

void SliceChecker::checkDebugFile(const Slice &program, ImageReport &image) {
  std::pair key{image.debugFile, program.arch};
  if (auto known = checkedDebugFiles.find(key); known != checkedDebugFiles.end()) {
    std::tie(image.totals, image.findings) = known->second;
    return;
  }
  std::vector<Slice> slices = openContainer(image.debugFile);
  auto slice = std::ranges::find_if(slices, [&](const Slice &candidate) {
    return candidate.arch == program.arch && candidate.load;
  });
  if (slice == slices.end())
    throw InputError("it has no ", program.arch, " code");
  checkSymbolSource(image.debugFile, *slice, image);
  checkedDebugFiles.try_emplace(key, image.totals, image.findings);
}

/// Checks the file in which a symbolizer will look addresses up.
void SliceChecker::checkSymbolSource(const std::string &path, const Slice &slice,
                                     ImageReport &image) const {
  verify(path, slice, WithoutUnits::Accept, image);
  if (!slice.hasCode || makeRow(&slice, image, options.severities).status > Status::Partial)
    return;
  const Coverage &coverage = image.totals.coverage;
  // A unit without code, such as that of a framework's version number, gives no frame a line.
  if (image.totals.hasUnits && (coverage.codeBytes == 0 || image.totals.hasFunctions)) {
    if (coverage.hasHiddenNames)
      image.findings.add(Check::HiddenNames, {}, "a build from bitcode has hidden its names");
    // The message names no symbol, so that a baseline still knows it after the next build.
    if (!options.settings.policy.minCoverage && isMostlyUncovered(coverage, slice))
      image.findings.add(Check::PartialCoverage, {}, "only ", coverage.percent(),
                         " of the code has a function and a line; --min-coverage=50 names the "
                         "largest symbols without");
    return;
  }
  // Xcode asks for the dSYM even of a stripped framework, but nothing needs such an ELF file.
  if (!slice.isMachO && !slice.hasSymbols)
    image.findings.add(Check::NoDebugInfo, {}, path == image.path ? "the file" : path,
                       " has neither symbols nor DWARF for any function");
  else
    image.findings.add(Check::SymbolsOnly, {}, "there are symbols, but no DWARF for any function");
}

void SliceChecker::reportDamaged(const InputError &error, ImageReport &image) const {
  image.hasOnlyFindings = true;
  if (pairing.isMatched(image.path, "")) // and so reported in its binary's row
    return;
  bool isStray = foldersWithDsyms.contains(folderOf(image.path)) && !looksLikeContainer(image.path);
  if (isStray || pairing.isInWholeArchive(image.path))
    return image.findings.add(Check::NotChecked, {},
                              "no binary needs this file, which cannot be read: ", error.what());
  image.hasOnlyFindings = false;
  image.findings.add(Check::FileDamaged, {}, "the file cannot be read: ", error.what());
  image.row = makeRow(nullptr, image, options.severities);
}

void SliceChecker::checkResource(ImageReport &image) const {
  image.hasOnlyFindings = true;
  PathFinder finder(options.settings.policy.forbiddenPaths);
  withContents(image.path, [&](std::string_view bytes) { finder.checkResource(bytes); });
  PathFinder::report({&finder, 1}, image.findings);
}

} // namespace dsymkit::verify
