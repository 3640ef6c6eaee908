#include "macho/InfoPlist.h"

#include "macho/Plist.h"
#include "support/Error.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <plist/plist.h>

namespace dsymkit {
namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;
using llvm::sys::path::parent_path;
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

/// XML cannot hold control characters or invalid UTF-8, even escaped.
std::string asXmlText(StringRef bytes) {
  std::string text = llvm::json::fixUTF8(bytes);
  std::replace_if(text.begin(), text.end(), [](uint8_t c) { return c < ' '; }, '?');
  return text;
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
      Plist plist = readPlist(path);
      BundleInfo info{stringIn(plist, "CFBundleIdentifier"), stringIn(plist, "CFBundleVersion"),
                      stringIn(plist, "CFBundleShortVersionString")};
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
    std::string name = stringIn(readPlist(folder + layout.plist), "CFBundleExecutable");
    return folder + "/" + (name.empty() ? llvm::sys::path::stem(bundle).str() : name);
  }
  fail("a folder without an Info.plist is neither an application nor a framework");
}

std::string dsymInfoPlist(const BundleInfo &info, StringRef name, StringRef toolchain) {
  Plist plist(plist_new_dict(), plist_free);
  auto set = [&](const char *key, const Twine &value) {
    if (std::string text = asXmlText(value.str()); !text.empty())
      plist_dict_set_item(plist.get(), key, plist_new_string(text.c_str()));
  };
  bool isBare = info.identifier.empty();
  set("CFBundleDevelopmentRegion", "English");
  set("CFBundleIdentifier", "com.apple.xcode.dsym." + (isBare ? name : StringRef(info.identifier)));
  set("CFBundleInfoDictionaryVersion", "6.0");
  set("CFBundlePackageType", "dSYM");
  set("CFBundleSignature", "????");
  set("CFBundleShortVersionString",
      isBare && info.shortVersion.empty() ? "1.0" : info.shortVersion);
  set("CFBundleVersion", info.version.empty() ? "1" : info.version);
  set("Toolchain", toolchain);

  char *xml = nullptr;
  uint32_t size = 0;
  plist_to_xml(plist.get(), &xml, &size);
  std::unique_ptr<char, decltype(&std::free)> owner(xml, std::free);
  if (!xml)
    throw std::bad_alloc();
  return {xml, size};
}

} // namespace dsymkit
