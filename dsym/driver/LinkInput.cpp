#include "bundle/Plist.h"
#include "driver/LinkTasks.h"
#include "input/MapEntries.h"
#include "macho/MapYaml.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

void filterObjects(std::span<DebugMap> maps, const Options &options) {
  bool allows = !options.allowList.empty();
  const std::string &path = allows ? options.allowList : options.disallowList;
  if (path.empty())
    return;
  llvm::StringSet<> listed;
  listed.insert_range(withContext("cannot read the list of objects '" + path + "'", [&] {
    return parseObjectList(asText(MappedFile(path).bytes()), options.engine.input.prependPath);
  }));
  for (DebugMap &map : maps)
    std::erase_if(map.entries, [&](const MapEntry &entry) {
      return entry.type == macho::N_OSO && listed.contains(entry.path) != allows;
    });
}

} // namespace

LinkInput::LinkInput(const std::string &path, const Options &options) {
  llvm::TimeTraceScope trace("Read debug map");
  withContext("cannot parse the debug map for '" + path + "'",
              [&] { options.inputsAreYaml ? readYaml(path, options) : readBinary(path, options); });
  if (debugMaps.empty())
    fail("no architecture to link in '" + path + "'");
  debugMaps.front().isFirstSlice = true;
  if (!options.inputsAreYaml)
    for (DebugMap &map : debugMaps)
      substituteLibraryDsyms(map, options.engine.input);
  filterObjects(debugMaps, options);
  findBuildConfigs(debugMaps);
}

std::span<const MachOFile> LinkInput::open(const std::string &path) {
  return slices.emplace_back(openSlices(files.emplace_back(path).bytes()));
}

void LinkInput::readBinary(const std::string &path, const Options &options) {
  for (const MachOFile &slice : open(path))
    if (isWanted(slice.architecture(), options))
      debugMaps.push_back(readDebugMap(binaries.emplace_back(slice, &files.back()), path,
                                       options.engine.input.prependPath));
}

void LinkInput::readYaml(const std::string &path, const Options &options) {
  auto text = unwrap(llvm::errorOrToExpected(llvm::MemoryBuffer::getFileOrSTDIN(path)));
  for (DebugMap &map : parseDebugMaps(text->getBuffer(), options.engine.input.prependPath, names)) {
    if (!isWanted(map.architecture, options))
      continue;
    if (!map.binaryPath.empty())
      withContext("cannot open '" + map.binaryPath + "'", [&] {
        for (const MachOFile &slice : open(map.binaryPath))
          if (slice.architecture().name() == map.architecture.name())
            map.binary = &binaries.emplace_back(slice, &files.back());
        if (!map.binary)
          fail("no slice for " + map.architecture.name());
        // A triple lacks the bits that give the version of pointer authentication.
        map.architecture = map.binary->file().architecture();
      });
    debugMaps.push_back(std::move(map));
  }
}

bool isWanted(Architecture architecture, const Options &options) {
  return options.architectures.empty() ||
         llvm::is_contained(options.architectures, architecture.name());
}

bool isXcodeArchive(const std::string &path) {
  return fs::is_directory(path) &&
         (StringRef(withoutTrailingSlashes(path)).ends_with_insensitive(".xcarchive") ||
          StringRef(realPathOr(path)).ends_with_insensitive(".xcarchive"));
}

std::vector<std::string> filesOf(const std::string &argument) {
  std::string path = withoutTrailingSlashes(argument);
  if (!fs::is_directory(path))
    return {argument};
  if (isXcodeArchive(path))
    fail("'" + path + "' is an archive of several programs; name one of them");
  if (isDsymBundle(path))
    return dwarfFilesIn(path);
  return {withContext("cannot link '" + path + "'", [&] { return bundleExecutable(path); })};
}

} // namespace dsymkit
