#include "bundle/Plist.h"

#include "fs/FileTree.h"

namespace dsymkit {
namespace {

/// Where each kind of bundle keeps its Info.plist, seen from the folder of its executable.
struct BundleLayout {
  const char *executableFolder;
  const char *plist;
};
constexpr BundleLayout layouts[] = {
    {"/Contents/MacOS", "/../Info.plist"}, {"", "/Resources/Info.plist"}, {"", "/Info.plist"}};

/// Such as Foo.app, Foo.kext/Contents or Foo.framework/Versions/A.
bool isBundleFolder(StringRef folder) {
  constexpr StringRef shallowKinds[] = {".app",       ".appex",  ".bundle",
                                        ".framework", ".xctest", ".xpc"};
  return llvm::is_contained(shallowKinds, llvm::sys::path::extension(folder)) ||
         filename(folder) == "Contents" || filename(parent_path(folder)) == "Versions";
}

} // namespace

BundleInfo enclosingBundleInfo(const std::string &binaryPath) {
  llvm::SmallString<256> real;
  if (fs::real_path(binaryPath, real))
    return {};
  std::optional<BundleInfo> nearest;
  StringRef ownFolder = parent_path(real);
  for (StringRef folder = ownFolder; folder.size() > 1; folder = parent_path(folder)) {
    // Further up, an Info.plist in a plain folder is more likely a source tree's template.
    if (folder != ownFolder && !isBundleFolder(folder))
      continue;
    for (StringRef place : {"/Info.plist", "/Resources/Info.plist"}) {
      std::string path = (folder + place).str();
      if (!fs::is_regular_file(path))
        continue;
      PlistStrings plist = readPlist(path);
      BundleInfo info{plist.lookup("CFBundleIdentifier"), plist.lookup("CFBundleVersion"),
                      plist.lookup("CFBundleShortVersionString")};
      if (!info.identifier.empty())
        return info;
      nearest = nearest.value_or(info);
    }
  }
  return nearest.value_or(BundleInfo());
}

std::string bundleExecutable(const std::string &bundle) {
  for (const BundleLayout &layout : layouts) {
    std::string folder = bundle + layout.executableFolder;
    if (!fs::is_regular_file(folder + layout.plist))
      continue;
    std::string name = readPlist(folder + layout.plist).lookup("CFBundleExecutable");
    return folder + "/" + (name.empty() ? llvm::sys::path::stem(bundle).str() : name);
  }
  fail("a folder without an Info.plist is neither an application nor a framework");
}

std::string dsymInfoPlist(const BundleInfo &info, StringRef name, StringRef toolchain) {
  bool isBare = info.identifier.empty();
  return writePlist({
      {"CFBundleDevelopmentRegion", "English"},
      {"CFBundleIdentifier", "com.apple.xcode.dsym." + (isBare ? name.str() : info.identifier)},
      {"CFBundleInfoDictionaryVersion", "6.0"},
      {"CFBundlePackageType", "dSYM"},
      {"CFBundleSignature", "????"},
      {"CFBundleShortVersionString",
       isBare && info.shortVersion.empty() ? "1.0" : info.shortVersion},
      {"CFBundleVersion", info.version.empty() ? "1" : info.version},
      {"Toolchain", toolchain},
  });
}

} // namespace dsymkit
