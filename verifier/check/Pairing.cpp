#include "check/Pairing.h"

#include "input/Search.h"
#include "support/Text.h"

#include "llvm/ADT/StringRef.h"

#include <algorithm>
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

/// The Xcode archive in whose `part` a file lies. Empty if there is none.
std::string archiveOf(const std::string &file, std::string_view part) {
  std::string folder = folderOf(file).native() + "/";
  size_t end = folder.rfind(concat(".xcarchive/", part, "/"));
  return end == std::string::npos ? "" : folder.substr(0, end);
}

bool hasId(const fs::path &file, const std::string &id) try {
  return std::ranges::count(openContainer(file), id, &Slice::id) != 0;
} catch (const InputError &) {
  return false;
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
    if (!slice.id.empty())
      ids.insert(slice.id);
    if (!slice.isLinked || !slice.member.empty())
      continue;
    if (std::string archive = archiveOf(path, "Products"); !archive.empty())
      wholeArchives.insert(archive);
    File file{path, slice.arch, slice.id, slice.debugLink, slice.hasDwarf};
    if (!slice.hasDwarf && !slice.isDebugFile) {
      programs.push_back(file);
      continue;
    }
    Namesakes &namesakes = debugFilesByName[{fs::path(path).filename(), file.arch}];
    namesakes.byFolder.emplace(folderOf(path), file);
    if (std::optional<fs::path> folder = folderOfBundle(path))
      namesakes.byFolderOfBundle.emplace(*folder, file);
    if (file.id.empty())
      continue;
    File &best = debugFilesById[{file.id, file.arch}].emplace(linkNameOf(path), file).first->second;
    if (file.hasDwarf && !best.hasDwarf)
      best = file;
  }
}

void Pairing::addUnreadable(const std::string &path) {
  unreadableByName.emplace(fs::path(path).filename(), path);
}

void Pairing::pair() {
  for (const File &program : programs)
    record(program, match(program));
  findUnused();
  for (const File &program : programs)
    if (matches[{program.path, program.arch}].debugFile.empty())
      record(program, matchUnused(program));
}

void Pairing::record(const File &program, const Match &found) {
  matches[{program.path, program.arch}] = found;
  if (found.debugFile.empty())
    return;
  matched.insert({found.debugFile, found.isUnreadable ? "" : program.arch});
  if (found.whyStale.empty())
    programsOfDebugFile[found.debugFile].push_back(program.path);
}

void Pairing::findUnused() {
  for (auto &[key, namesakes] : debugFilesByName) {
    for (const auto &[folder, file] : namesakes.byFolder) {
      if (isMatched(file.path, file.arch))
        continue;
      if (!namesakes.unused)
        namesakes.unused = &file;
      if (std::optional<fs::path> outer = folderOfBundle(file.path))
        namesakes.unusedByFolderOfBundle.emplace(*outer, &file);
    }
  }
}

/// An app and its extension may each have a framework of one name, so a debug file that fits one
/// program is not another's stale one.
Pairing::Match Pairing::matchUnused(const File &program) {
  std::string name = fs::path(program.path).filename();
  const auto &inFolders = debugFilesByName[{name, program.arch}].unusedByFolderOfBundle;
  // An archive, and what Xcode exports from it, has a folder of this name.
  for (fs::path place = folderOf(program.path); place.has_relative_path() && !inFolders.empty();
       place = place.parent_path())
    if (auto found = inFolders.find(place / "dSYMs"); found != inFolders.end())
      return staleMatch(program, *found->second);
  if (audience != Audience::CrashReports)
    return {};

  std::vector<std::string> names{name, name + ".debug", name + ".dbg", name + ".dwarf"};
  if (program.link)
    names = {program.link->name};
  if (program.id.size() > 2) // as under .build-id
    names.push_back(llvm::StringRef(program.id).drop_front(2).lower() + ".debug");
  for (const std::string &candidate : names) {
    if (auto found = unreadableByName.find(candidate); found != unreadableByName.end())
      return {.debugFile = found->second, .isUnreadable = true};
    if (const File *file = debugFilesByName[{candidate, program.arch}].unused) {
      if (!program.id.empty() && !file->id.empty())
        return staleMatch(program, *file);
      if (program.link)
        return {file->path, checkLink(program, *file)};
    }
  }
  return {};
}

Pairing::Match Pairing::staleMatch(const File &program, const File &debugFile) {
  if (program.id.empty() || debugFile.id.empty())
    return {};
  return {debugFile.path, concat(debugFile.path, " has the id ", debugFile.id, ", but ",
                                 program.path, " has ", program.id)};
}

bool Pairing::isInWholeArchive(const std::string &path) const {
  return wholeArchives.contains(archiveOf(path, "dSYMs"));
}

/// The path counts from the real place of the file that names it. A package has the shared file
/// somewhere among the inputs, and will install it at that path.
std::string Pairing::whySharedFileIsMissing(const std::string &path, const SharedLink &link) const {
  if (ids.contains(link.id))
    return {};
  std::error_code unreachable;
  fs::path place = fs::canonical(path, unreachable).parent_path() / link.path;
  if (hasId(place, link.id))
    return {};
  return concat(link.path, fs::exists(place, unreachable) ? ", is damaged or from another build"
                                                          : ", is absent");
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
  bool hasDwarf = false;
  // Only one of the names is the link's, so with DWARF in each this ends by the second.
  for (const auto &[linkName, candidate] : debugFilesById[{program.id, program.arch}]) {
    bool needsChecksum = program.link && isReachedThrough(*program.link, candidate.path);
    if (candidate.hasDwarf || !hasDwarf)
      found = {candidate.path, needsChecksum ? checkLink(program, candidate) : ""};
    hasDwarf |= candidate.hasDwarf;
    if (found.whyStale.empty() && hasDwarf)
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
    return staleMatch(program, *beside);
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
