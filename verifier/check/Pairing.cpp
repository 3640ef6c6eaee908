#include "check/Pairing.h"

#include "input/Search.h"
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
  size_t end = folder.rfind(concat(".dSYM/", dwarfFolderOfBundle));
  return end == std::string::npos ? std::nullopt : std::optional(folderOf(folder.substr(0, end)));
}

/// Empty under `.build-id`, where a debugger goes by the id alone.
std::string linkNameOf(const std::string &debugFile) {
  bool isFoundById = folderOf(debugFile).parent_path().filename() == ".build-id";
  return isFoundById ? "" : fs::path(debugFile).filename();
}

} // namespace

bool isReachedThrough(const DebugLink &link, const std::string &debugFile) {
  return !link.name.empty() && linkNameOf(debugFile) == link.name;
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
      Namesakes &namesakes = debugFilesByName[{fs::path(path).filename(), file.arch}];
      namesakes.byFolder.emplace(folderOf(path), file);
      if (std::optional<fs::path> folder = folderOfBundle(path))
        namesakes.byFolderOfBundle.emplace(*folder, file);
      if (!file.id.empty())
        debugFilesById[{file.id, file.arch}].emplace(linkNameOf(path), file);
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

uint32_t Pairing::checksumOnce(const File &file) {
  auto [known, isNew] = checksums.try_emplace(file.path);
  if (isNew)
    known->second = checksumOf(file.path);
  return known->second;
}

/// Why the candidate does not fit the program's link, if it does not.
std::string Pairing::checkLink(const File &program, const File &candidate) {
  uint32_t checksum = checksumOnce(candidate);
  if (checksum == program.link->checksum)
    return {};
  return describeChecksumMismatch(program.path, *program.link, candidate.path, checksum);
}

Pairing::Match Pairing::matchById(const File &program) {
  Match found;
  // Only one of the names is the link's, so this ends by the second.
  for (const auto &[linkName, candidate] : debugFilesById[{program.id, program.arch}]) {
    bool needsChecksum = program.link && isReachedThrough(*program.link, candidate.path);
    found = {candidate.path, needsChecksum ? checkLink(program, candidate) : ""};
    if (found.whyStale.empty())
      break;
  }
  return found;
}

const Pairing::File *Pairing::findByChecksum(Namesakes &files, uint32_t checksum) {
  if (files.byChecksum.empty())
    for (const auto &[folder, file] : files.byFolder)
      files.byChecksum.emplace(checksumOnce(file), &file);
  auto found = files.byChecksum.find(checksum);
  return found == files.byChecksum.end() ? nullptr : found->second;
}

/// The file that a debugger would take for the program's by its place and name alone.
const Pairing::File *Pairing::findBeside(const Namesakes &files, const File &program) {
  std::vector<fs::path> places{folderOf(program.path)};
  if (program.link)
    places.push_back(places.back() / ".debug");
  // The dSYM of an app is beside the app, some folders above the program.
  while (!program.link && places.back().has_relative_path())
    places.push_back(places.back().parent_path());
  const auto &byPlace = program.link ? files.byFolder : files.byFolderOfBundle;
  for (const fs::path &place : places)
    if (auto found = byPlace.find(place); found != byPlace.end())
      return &found->second;
  return nullptr;
}

Pairing::Match Pairing::match(const File &program) {
  Match byId = matchById(program);
  if (!byId.debugFile.empty() && byId.whyStale.empty())
    return byId;

  std::string name = program.link ? program.link->name : fs::path(program.path).filename().string();
  Namesakes &namesakes = debugFilesByName[{name, program.arch}];
  auto isSameBuild = [&](const File &file) {
    return program.id.empty() || file.id.empty() || program.id == file.id;
  };
  const File *linked = program.link ? findByChecksum(namesakes, program.link->checksum) : nullptr;
  if (linked && isSameBuild(*linked))
    return {linked->path, ""};

  const File *beside = findBeside(namesakes, program);
  if (beside && !isSameBuild(*beside))
    return {beside->path, concat(beside->path, " has the id ", beside->id, ", but ", program.path,
                                 " has ", program.id)};
  return beside && program.link ? Match{beside->path, checkLink(program, *beside)} : byId;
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
