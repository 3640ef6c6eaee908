#include "dwarf/DebugInfo.h"

#include "input/Container.h"
#include "plumbing/Parallel.h"
#include "support/Text.h"

#include <algorithm>
#include <filesystem>

namespace dsymkit::verify {
namespace {

namespace fs = std::filesystem;

std::vector<Unit> scanSection(const Image &file, UnitSection section, const Image &program,
                              const Skeletons &skeletons) {
  std::vector<UnitSource> sources = findUnitSources(file, section);
  std::vector<Unit> units(sources.size());
  parallelFor(units.size(), [&](size_t i) {
    units[i] = scanUnit(std::move(sources[i]), program, skeletons);
    if (units[i].source.isInfo())
      units[i].neighbours = units;
  });
  return units;
}

bool exists(const fs::path &path) {
  std::error_code unreachable;
  return fs::exists(path, unreachable);
}

/// Where a debugger would look: the recorded path, and then beside the program.
std::string locateDwo(const fs::path &recorded, std::span<const std::string> programs) {
  for (const fs::path program : programs)
    for (const fs::path &candidate :
         {program.parent_path() / recorded, recorded, program.parent_path() / recorded.filename()})
      if (verify::exists(candidate))
        return candidate;
  return recorded;
}

/// PROGRAM.dwp, which lldb also finds from PROGRAM.debug. Empty if there is none.
std::string locatePackage(std::span<const std::string> programs) {
  for (const std::string &program : programs)
    if (verify::exists(program + ".dwp"))
      return program + ".dwp";
  fs::path file = programs.front();
  if (file.extension() == ".debug" && verify::exists(file.replace_extension(".dwp")))
    return file;
  return {};
}

Image loadSplitImage(const std::string &path, Depth depth) {
  std::vector<Slice> slices = openContainer(path);
  if (slices.size() != 1 || !slices.front().load)
    throw InputError("not a split DWARF file");
  return slices.front().load(depth);
}

} // namespace

DebugInfo::DebugInfo(const Image &program, std::span<const std::string> paths, Depth depth)
    : info(scanSection(program, UnitSection::Info, program, {})),
      types(scanSection(program, UnitSection::Types, program, {})) {
  for (const auto *units : {&info, &types})
    for (const Unit &unit : *units)
      add(unit);
  loadSplitFiles(program, paths, depth);
  for (const Unit &unit : info)
    hasEveryUnit &= contentsOf(unit) != nullptr;
}

void DebugInfo::loadSplitFiles(const Image &program, std::span<const std::string> paths,
                               Depth depth) {
  std::string package = locatePackage(paths);
  bool hasPackage = !package.empty();
  Skeletons skeletons;
  for (const Unit &unit : info) {
    if (!unit.isSkeleton())
      continue;
    skeletons.emplace(unit.signature, &unit);
    if (fileOfDwoPath.contains(unit.dwoPath))
      continue;
    if (!hasPackage || splitFiles.empty()) {
      SplitFile &file = splitFiles.emplace_back();
      file.dwoPath = hasPackage ? "" : unit.dwoPath;
      file.path = hasPackage ? package : locateDwo(unit.dwoPath, paths);
    }
    fileOfDwoPath.emplace(unit.dwoPath, &splitFiles.back());
  }

  parallelFor(splitFiles.size(), [&](size_t i) {
    SplitFile &file = splitFiles[i];
    try {
      file.image = loadSplitImage(file.path, depth);
      file.info = scanSection(*file.image, UnitSection::SplitInfo, program, skeletons);
      file.types = scanSection(*file.image, UnitSection::SplitTypes, program, skeletons);
      for (auto *units : {&file.info, &file.types})
        for (Unit &unit : *units)
          unit.splitFile = file.path;
    } catch (const InputError &error) {
      file.problem = error.what();
      file.info.clear();
    }
  });

  for (const SplitFile &file : splitFiles) {
    // A stale file's type units are no more to be trusted than its compile unit.
    auto isCurrent = [&](const Unit &unit) { return unit.skeleton || unit.isUnreadable(); };
    if (std::none_of(file.info.begin(), file.info.end(), isCurrent))
      continue;
    for (const auto *units : {&file.info, &file.types})
      for (const Unit &unit : *units)
        registerSplitUnit(file, unit);
  }
}

void DebugInfo::registerSplitUnit(const SplitFile &file, const Unit &unit) {
  if (!unit.isTypeUnit && !unit.skeleton && !unit.isUnreadable()) // of another program
    return;
  add(unit);
  if (!unit.isTypeUnit) {
    splitCompileUnits.emplace(unit.signature, &unit);
    return;
  }
  typeUnitsOfDwoPath[file.dwoPath.empty() ? unit.dwoPath : file.dwoPath].emplace(unit.signature,
                                                                                 &unit);
  allSplitTypeUnits.emplace(unit.signature, &unit);
}

const Unit *DebugInfo::typeUnit(uint64_t signature) const {
  auto found = typeUnits.find(signature);
  return found == typeUnits.end() ? nullptr : found->second;
}

void DebugInfo::add(const Unit &unit) {
  all.push_back(&unit);
  if (unit.isTypeUnit)
    typeUnits.emplace(unit.signature, &unit);
  hasEveryUnit &= !unit.isUnreadable();
  unitCount += !unit.isSkeleton();
  dieCount += unit.dieCount;
}

const Unit *DebugInfo::contentsOf(const Unit &unit) const {
  if (!unit.isSkeleton())
    return &unit;
  auto found = splitCompileUnits.find(unit.signature);
  return found == splitCompileUnits.end() ? nullptr : found->second;
}

std::string DebugInfo::whyMissing(const Unit &skeleton) const {
  const SplitFile &file = *fileOfDwoPath.at(skeleton.dwoPath);
  if (!file.problem.empty())
    return concat(file.path, ": ", file.problem);
  return concat(file.path, " is stale: it has no unit with id ", Hex{skeleton.signature});
}

std::vector<const Image *> DebugInfo::splitImages() const {
  std::vector<const Image *> images;
  for (const SplitFile &file : splitFiles)
    if (file.image)
      images.push_back(&*file.image);
  return images;
}

const DebugInfo::TypeUnits &DebugInfo::splitTypeUnits(const Unit &skeleton) const {
  static const TypeUnits none;
  auto found = typeUnitsOfDwoPath.find(skeleton.dwoPath);
  return found == typeUnitsOfDwoPath.end() || !skeleton.isSkeleton() ? none : found->second;
}

const Unit *DebugInfo::anySplitTypeUnit(uint64_t signature) const {
  auto found = allSplitTypeUnits.find(signature);
  return found == allSplitTypeUnits.end() ? nullptr : found->second;
}

} // namespace dsymkit::verify
