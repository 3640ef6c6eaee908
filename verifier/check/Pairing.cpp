#include "check/Pairing.h"

#include "support/Text.h"

#include <filesystem>

namespace dsymkit::verify {
namespace {

namespace fs = std::filesystem;

fs::path folderOf(const std::string &file) {
  return fs::absolute(file).lexically_normal().parent_path();
}

/// The folder that holds the bundle around a file, or nothing if the file is in no dSYM.
std::optional<fs::path> folderOfBundle(const std::string &file) {
  std::string folder = folderOf(file);
  size_t end = folder.rfind(".dSYM/Contents/Resources/DWARF");
  return end == std::string::npos ? std::nullopt : std::optional(folderOf(folder.substr(0, end)));
}

/// Whether a debugger would take this file for the program's by its place and name alone.
bool isBeside(const std::string &program, const std::string &debugFile, bool hasLink) {
  fs::path home = folderOf(program);
  if (hasLink)
    return folderOf(debugFile) == home || folderOf(debugFile) == home / ".debug";
  // The dSYM of an app is beside the app, some folders above the program.
  std::optional<fs::path> folder = folderOfBundle(debugFile);
  return folder && (home / "").native().starts_with((*folder / "").native());
}

} // namespace

bool isReachedThrough(const DebugLink &link, const std::string &debugFile) {
  return fs::path(debugFile).filename() == link.name &&
         folderOf(debugFile).parent_path().filename() != ".build-id";
}

std::string describeChecksumMismatch(const std::string &program, const DebugLink &link,
                                     const std::string &debugFile, uint32_t checksum) {
  return concat(debugFile, " has the checksum ", Hex{checksum}, ", but the debug link in ", program,
                " has ", Hex{link.checksum});
}

void Pairing::add(const std::string &path, std::span<const Slice> slices) {
  for (const Slice &slice : slices) {
    if (!slice.isLinked || !slice.member.empty())
      continue;
    File file{path, slice.arch, slice.id, slice.debugLink};
    if (slice.hasDwarf) {
      debugFilesByName.emplace(fs::path(path).filename(), file);
      if (!file.id.empty())
        debugFilesById.emplace(file.id, file);
    } else if (!folderOfBundle(path)) {
      programs.push_back(file);
    }
  }
}

void Pairing::pair() {
  for (const File &program : programs) {
    const Match &found = matches[{program.path, program.arch}] = match(program);
    if (!found.debugFile.empty() && found.whyStale.empty())
      programsOfDebugFile[found.debugFile].push_back(program.path);
  }
}

/// Why the candidate does not fit the program's link, if it does not.
std::string Pairing::checkLink(const File &program, const File &candidate) {
  auto [known, isNew] = checksums.try_emplace(candidate.path);
  if (isNew)
    known->second = checksumOf(candidate.path);
  if (known->second == program.link->checksum)
    return {};
  return describeChecksumMismatch(program.path, *program.link, candidate.path, known->second);
}

Pairing::Match Pairing::match(const File &program) {
  Match stale;
  for (auto [at, end] = debugFilesById.equal_range(program.id); at != end; ++at) {
    const File &candidate = at->second;
    if (candidate.arch != program.arch)
      continue;
    bool needsChecksum = program.link && isReachedThrough(*program.link, candidate.path);
    Match found{candidate.path, needsChecksum ? checkLink(program, candidate) : ""};
    if (found.whyStale.empty())
      return found;
    stale = found;
  }

  std::string name = program.link ? program.link->name : fs::path(program.path).filename().string();
  for (auto [at, end] = debugFilesByName.equal_range(name); at != end; ++at) {
    const File &candidate = at->second;
    bool isSameBuild = program.id.empty() || candidate.id.empty() || program.id == candidate.id;
    if (candidate.arch != program.arch)
      continue;
    if (program.link && isSameBuild && checkLink(program, candidate).empty())
      return {candidate.path, ""};
    if (!isBeside(program.path, candidate.path, program.link.has_value()))
      continue;
    if (!isSameBuild)
      stale = {candidate.path, concat(candidate.path, " has the id ", candidate.id, ", but ",
                                      program.path, " has ", program.id)};
    else if (program.link)
      stale = {candidate.path, checkLink(program, candidate)};
  }
  return stale;
}

const Pairing::Match *Pairing::matchOf(const std::string &path, const std::string &arch) const {
  auto found = matches.find({path, arch});
  return found == matches.end() ? nullptr : &found->second;
}

std::span<const std::string> Pairing::programsOf(const std::string &debugFile) const {
  auto found = programsOfDebugFile.find(debugFile);
  return found == programsOfDebugFile.end() ? std::span<const std::string>() : found->second;
}

} // namespace dsymkit::verify
