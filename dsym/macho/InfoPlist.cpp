#include "macho/InfoPlist.h"

#include "support/Error.h"
#include "support/MappedFile.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <plist/plist.h>

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace {

using Plist = std::unique_ptr<void, decltype(&plist_free)>;

/// Where each kind of bundle keeps its Info.plist, seen from the folder of its executable.
struct BundleLayout {
  const char *executableFolder;
  const char *plist;
};
constexpr BundleLayout layouts[] = {
    {"/Contents/MacOS", "/../Info.plist"}, {"", "/Resources/Info.plist"}, {"", "/Info.plist"}};

Plist readPlist(const std::string &path) {
  return withContext("cannot read '" + path + "'", [&] {
    MappedFile file(path);
    StringRef text = asText(file.bytes());
    plist_t root = nullptr;
    // Editors on Windows add a byte order mark, which libplist rejects.
    text.consume_front("\xef\xbb\xbf");
    if (plist_is_binary(text.data(), text.size()))
      plist_from_bin(text.data(), text.size(), &root);
    else
      plist_from_xml(text.data(), text.size(), &root);
    Plist plist(root, plist_free);
    if (plist_get_node_type(root) != PLIST_DICT)
      fail("not a property list with a dictionary");
    return plist;
  });
}

std::string stringIn(const Plist &plist, const char *key) {
  const char *text = plist_get_string_ptr(plist_dict_get_item(plist.get(), key), nullptr);
  return text ? text : "";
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
  StringRef folder = llvm::sys::path::parent_path(real);
  for (const BundleLayout &layout : layouts) {
    std::string path = (folder + layout.plist).str();
    if (!folder.ends_with(layout.executableFolder) || !fs::is_regular_file(path))
      continue;
    Plist plist = readPlist(path);
    std::string executable = stringIn(plist, "CFBundleExecutable");
    if (executable.empty() || executable == llvm::sys::path::filename(real))
      return {stringIn(plist, "CFBundleIdentifier"), stringIn(plist, "CFBundleVersion"),
              stringIn(plist, "CFBundleShortVersionString")};
  }
  return {};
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
  return {xml, size};
}

} // namespace dsymkit
