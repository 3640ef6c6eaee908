#include "macho/DsymLayout.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/TargetParser/Triple.h"

#include <fcntl.h>

namespace dsymkit {

bool isMachO(Bytes file) {
  using llvm::file_magic;
  file_magic magic = llvm::identify_magic(asText(file));
  return magic >= file_magic::macho_object && magic <= file_magic::macho_file_set;
}

std::string dwarfFileOf(StringRef bundle, StringRef binaryName) {
  return (bundle + "/Contents" + dwarfFolder + "/" + binaryName).str();
}

bool isDsymBundle(const std::string &folder) {
  return StringRef(withoutTrailingSlashes(folder)).ends_with_insensitive(".dSYM") ||
         fs::is_directory(folder + "/Contents" + dwarfFolder);
}

std::vector<std::string> binaryNamesIn(const std::string &contents) {
  std::string folder = (contents + dwarfFolder).str();
  std::vector<std::string> names;
  if (fs::is_directory(folder))
    names = namesIn(folder);
  // A program's name may start with a dot, but so do .DS_Store and unzip's `._*`.
  llvm::erase_if(names, [&](StringRef name) {
    if (!name.starts_with("."))
      return false;
    std::string path = (folder + "/" + name).str();
    if (!fs::is_regular_file(path))
      return true;
    Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    uint8_t start[64];
    ssize_t size = file < 0 ? -1 : read(file, start, sizeof start);
    if (size < 0) // whoever reads it next says why that fails
      return isUnzipLeftover(name) || name == ".DS_Store";
    return !isMachO({start, size_t(size)});
  });
  return names;
}

std::vector<std::string> dwarfFilesIn(const std::string &bundle) {
  std::vector<std::string> files = binaryNamesIn(bundle + "/Contents");
  if (files.empty())
    fail("'" + bundle + "' is not a dSYM bundle: it has no file in Contents" + dwarfFolder);
  for (std::string &file : files)
    file = dwarfFileOf(bundle, file);
  return files;
}

void searchFolder(const std::string &folder, FolderContents &found, StringRef skipped) {
  for (const std::string &name : namesIn(folder)) {
    if (isUnzipLeftover(name))
      continue;
    std::string path = (StringRef(folder).rtrim('/') + "/" + name).str();
    fs::file_status status = statusOf(path);
    if (fs::is_regular_file(status))
      found.files.push_back(path);
    else if (!fs::is_directory(path) || fs::equivalent(skipped, path))
      continue;
    else if (isDsymBundle(path))
      (fs::is_directory(status) ? found.dsyms : found.linkedDsyms).push_back(path);
    else if (fs::is_directory(status))
      searchFolder(path, found, skipped);
  }
}

bool isWrittenByLink(StringRef path, const llvm::StringSet<> &binaryNames,
                     bool holdsOtherBinaries) {
  auto isOurs = [&](StringRef name) { return binaryNames.contains(name); };
  StringRef folder = parent_path(path);
  StringRef name = filename(path);
  if (path == "/Info.plist" || folder == "/_CodeSignature")
    return true;
  if (folder == dwarfFolder)
    return isOurs(name);
  if (parent_path(folder) == "/Resources/Relocations")
    return name.consume_back(".yml") && isOurs(name);
  if (folder == "/Resources/Remarks") {
    auto [binary, architecture] = name.rsplit('-');
    return isOurs(name) ||
           (isOurs(binary) && llvm::Triple(architecture).getArch() != llvm::Triple::UnknownArch);
  }
  return !holdsOtherBinaries &&
         ((parent_path(folder) == "/Resources/Swift" && name.ends_with(".swiftinterface")) ||
          (folder == "/Resources/Profiling" && name.starts_with("pseudo_probe")) ||
          path == "/Resources/CASConfigs.json");
}

} // namespace dsymkit
