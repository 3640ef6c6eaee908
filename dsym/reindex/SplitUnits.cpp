#include "reindex/SplitUnits.h"

#include "llvm/Support/Path.h"

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
namespace {

StringRef splitFileName(const Unit &unit) {
  StringRef name = unit.root().text(DW_AT_dwo_name);
  return name.empty() ? unit.root().text(DW_AT_GNU_dwo_name) : name;
}

std::string resolve(StringRef folder, StringRef name) {
  llvm::SmallString<256> joined(path::is_absolute(name) ? "" : folder);
  path::append(joined, name);
  return std::string(joined);
}

/// A separate debug file `prog.debug` shares `prog.dwp` with its program.
std::optional<std::string> packageBeside(StringRef program) {
  for (StringRef stem : {program, program.drop_back(program.ends_with(".debug") ? 6 : 0)})
    if (fs::exists(stem + ".dwp"))
      return (stem + ".dwp").str();
  return std::nullopt;
}

} // namespace

bool isSplitSkeleton(const Unit &unit) {
  // -gmodules refers to a module in the same way, but debuggers index each module on its own.
  StringRef name = unit.isTypeUnit() ? "" : splitFileName(unit);
  return !name.empty() && !llvm::is_contained({".pcm", ".pch", ".gch"}, path::extension(name));
}

SplitUnits::SplitUnits(const Workers &workers, const DebugInfo &program,
                       const std::string &programPath, const std::string &package)
    : programPath(programPath), package(package.empty() ? packageBeside(programPath) : package) {
  std::vector<std::pair<const std::string, Source> *> toOpen;
  for (const Unit &unit : program.units()) {
    if (!isSplitSkeleton(unit))
      continue;
    auto [source, isNew] = sources.try_emplace(paths[&unit] = locate(unit));
    if (isNew)
      toOpen.push_back(&*source);
  }

  Workers alone(1);
  workers.forEach(toOpen.size(), [&](size_t number) {
    const std::string &name = toOpen[number]->first;
    Source &source = toOpen[number]->second;
    withContext(name, [&] {
      source.file = std::make_unique<SplitFile>(toOpen.size() == 1 ? workers : alone, name,
                                                program.sections());
      for (SplitFile::Member type : source.file->typeUnits())
        source.types[this->package ? type.unit->root().text(DW_AT_dwo_name) : ""].push_back(type);
    });
  });
}

std::string SplitUnits::locate(const Unit &skeleton) const {
  if (package)
    return *package;
  StringRef name = splitFileName(skeleton);
  StringRef beside = path::parent_path(programPath);
  std::string asBuilt = resolve(skeleton.root().text(DW_AT_comp_dir), name);
  for (const std::string &candidate : {asBuilt, resolve(beside, asBuilt), resolve(beside, name),
                                       resolve(beside, path::filename(name))})
    if (fs::exists(candidate))
      return candidate;
  refuse("cannot find the split DWARF file '" + asBuilt +
         "'; put it beside the program, or name a package with --dwp");
}

void SplitUnits::list(const Unit &skeleton, std::vector<ListedUnit> &units) {
  auto found = sources.find(paths.at(&skeleton));
  StringRef file = found->first;
  Source &source = found->second;
  SplitFile::Member split = withContext(file, [&] { return source.file->attach(skeleton); });
  units.push_back({{IndexedUnit::Compile, skeleton.begin.value, 0, {}},
                   split.info,
                   split.unit,
                   file,
                   &skeleton});

  auto types = source.types.extract(package ? skeleton.root().text(DW_AT_dwo_name) : "");
  if (types)
    for (auto [info, unit] : types.mapped())
      units.push_back({{IndexedUnit::ForeignType, unit->signature, 0, {}}, info, unit, file});
}

size_t SplitUnits::unlistedTypeUnits() const {
  size_t count = 0;
  for (const auto &[file, source] : sources)
    for (const auto &[name, types] : source.types)
      count += types.size();
  return count;
}

} // namespace dsymkit
