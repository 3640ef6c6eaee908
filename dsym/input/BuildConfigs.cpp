// With its compilation cache on, Xcode leaves two files in a folder above a target's objects.
// `.cas-config` says where the cache is. `compilation-prefix-map.json` says which real folders are
// meant by prefixes such as /^src, which make the objects the same on every machine.

#include "input/MapEntries.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

namespace json = llvm::json;

PathPrefixes parsePrefixes(StringRef text) {
  std::map<std::string, std::string> byPrefix;
  json::Path::Root root("the prefix map");
  if (!json::fromJSON(unwrap(json::parse(text)), byPrefix, root))
    check(root.getError());
  // In reverse order, a prefix comes before any shorter one that it starts with.
  return {byPrefix.rbegin(), byPrefix.rend()};
}

class ConfigFinder {
public:
  explicit ConfigFinder(DebugMap &firstSlice) : firstSlice(firstSlice) {}

  void describe(MapEntry &entry) {
    llvm::SmallString<256> path(entry.path);
    check(llvm::sys::fs::make_absolute(path), "cannot find the current folder");
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    const Folder &folder = visit(llvm::sys::path::parent_path(path));
    entry.pathPrefixes = folder.prefixes;
    entry.usesCompilationCache = folder.usesCache;
  }

private:
  /// What holds in a folder, by its own files or by those above it.
  struct Folder {
    std::shared_ptr<const PathPrefixes> prefixes;
    bool usesCache = false;
  };

  const Folder &visit(StringRef path) {
    // Nearest first, up to a folder that is known or that is above the root.
    std::vector<Folder *> chain;
    for (bool isNew = true; isNew; path = llvm::sys::path::parent_path(path)) {
      auto [found, added] = folders.try_emplace(path);
      chain.push_back(&found->second);
      isNew = added && !path.empty();
      if (isNew)
        readFilesIn(path, found->second);
    }
    for (size_t i = chain.size() - 1; i-- > 0;) {
      chain[i]->usesCache |= chain[i + 1]->usesCache;
      if (!chain[i]->prefixes)
        chain[i]->prefixes = chain[i + 1]->prefixes;
    }
    return *chain.front();
  }

  void readFilesIn(StringRef path, Folder &folder) {
    readIfThere(prepend(path, ".cas-config"), [&](StringRef text) {
      folder.usesCache = true;
      check(json::parse(text).takeError());
      firstSlice.cacheConfigs.emplace_back(text.trim());
    });
    readIfThere(prepend(path, "compilation-prefix-map.json"), [&](StringRef text) {
      folder.prefixes = std::make_shared<PathPrefixes>(parsePrefixes(text));
    });
  }

  void readIfThere(const std::string &path, llvm::function_ref<void(StringRef)> use) try {
    if (!llvm::sys::fs::exists(path))
      return;
    MappedFile file(path);
    StringRef text = asText(file.bytes());
    text.consume_front("\xEF\xBB\xBF");
    // LLVM's parser recurses, and neither file nests.
    constexpr size_t maxBrackets = 1000;
    if (text.count('[') + text.count('{') > maxBrackets)
      fail("it has more than " + Twine(maxBrackets) + " arrays and objects");
    use(text);
  } catch (const Error &error) {
    firstSlice.warnings.push_back(
        Warning(WarningId::BuildConfig, "ignoring '" + path + "': " + error.what()).naming(path));
  }

  DebugMap &firstSlice;
  llvm::StringMap<Folder> folders;
};

} // namespace

void findBuildConfigs(std::span<DebugMap> maps) {
  ConfigFinder finder(maps.front());
  for (DebugMap &map : maps)
    for (MapEntry &entry : map.entries)
      if (entry.type == macho::N_OSO)
        finder.describe(entry);
}

} // namespace dsymkit
