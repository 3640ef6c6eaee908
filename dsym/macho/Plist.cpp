#include "macho/Plist.h"

#include "support/Error.h"
#include "support/MappedFile.h"

#include "llvm/Support/ConvertUTF.h"

#include <plist/plist.h>

namespace dsymkit {
namespace {

constexpr size_t deepestXml = 512;
constexpr size_t mostBinaryContainers = 4096;

/// Checks that the tags pair up, and do not nest too deeply. The rest is libplist's to check.
void checkTags(StringRef text) {
  constexpr std::pair<StringRef, StringRef> notTags[] = {
      {"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}, {"<!", ">"}};
  std::vector<StringRef> open;
  for (size_t start = text.find('<'), end; start != StringRef::npos; start = text.find('<', end)) {
    auto failHere = [&](const Twine &cause) {
      fail("line " + Twine(text.take_front(start).count('\n') + 1) + ": " + cause);
    };
    const auto *other = llvm::find_if(
        notTags, [&](const auto &kind) { return text.substr(start).starts_with(kind.first); });
    end = text.find(other == std::end(notTags) ? ">" : other->second, start);
    if (end == StringRef::npos)
      failHere("the file ends inside a tag or a comment");
    StringRef tag = text.slice(start + 1, end);
    if (other != std::end(notTags) || tag.ends_with("/"))
      continue;
    StringRef name = tag.take_front(tag.find_first_of(" \t\r\n"));
    if (!name.consume_front("/"))
      open.push_back(name);
    else if (open.empty() || open.back() != name)
      failHere(
          "</" + name + "> " +
          (open.empty() ? "closes nothing" : "stands where </" + open.back().str() + "> should"));
    else
      open.pop_back();
    if (open.size() > deepestXml)
      failHere("it is nested more than " + Twine(deepestXml) + " deep");
  }
  if (!open.empty())
    fail("the file ends before </" + open.back() + ">");
}

/// A binary list ends in a trailer, which locates a table of the offsets of its objects. It cannot
/// be nested deeper than it has arrays, sets and dictionaries.
void checkContainerCount(StringRef bytes) {
  constexpr size_t trailerSize = 32;
  constexpr uint8_t firstContainerMarker = 0xa0;
  auto bigEndian = [](StringRef field) {
    uint64_t value = 0;
    for (uint8_t byte : field)
      value = value << 8 | byte;
    return value;
  };
  StringRef trailer = bytes.take_back(trailerSize);
  uint64_t width = bigEndian(trailer.substr(6, 1));
  uint64_t objects = bigEndian(trailer.substr(8, 8));
  StringRef table = bytes.substr(bigEndian(trailer.substr(24, 8)));
  if (trailer.size() < trailerSize || width == 0 || objects == 0 || objects > table.size() / width)
    fail("the binary property list is cut short");
  size_t containers = 0;
  for (uint64_t object = 0; object < objects; ++object) {
    uint64_t offset = bigEndian(table.substr(object * width, width));
    containers += offset < bytes.size() && uint8_t(bytes[offset]) >= firstContainerMarker;
  }
  if (containers > mostBinaryContainers)
    fail("it has more than " + Twine(mostBinaryContainers) +
         " arrays and dictionaries, and may be nested too deeply");
}

plist_t parseBinary(StringRef bytes) {
  checkContainerCount(bytes);
  plist_t root = nullptr;
  plist_from_bin(bytes.data(), bytes.size(), &root);
  if (!root)
    fail("the binary property list is damaged");
  return root;
}

plist_t parseXml(StringRef text) {
  // libplist takes only UTF-8 without a byte order mark, and editors on Windows write neither.
  std::string converted;
  if (llvm::ArrayRef<char> bytes(text.data(), text.size()); llvm::hasUTF16ByteOrderMark(bytes)) {
    if (bytes.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(bytes, converted))
      fail("it starts as UTF-16, but is not");
    text = converted;
  }
  text.consume_front("\xef\xbb\xbf");
  if (text.trim().empty())
    fail("it is empty");
  if (!text.ltrim().starts_with("<"))
    fail("it is neither XML nor a binary property list; `plutil -convert xml1` converts JSON and "
         "the old text format");
  checkTags(text);
  plist_t root = nullptr;
  plist_from_xml(text.data(), text.size(), &root);
  if (!root)
    fail("it is XML, but has a tag, an entity or a value that a property list cannot have there");
  return root;
}

} // namespace

Plist readPlist(const std::string &path) {
  return withContext("cannot read '" + path + "'", [&] {
    MappedFile file(path);
    StringRef bytes = asText(file.bytes());
    Plist plist(bytes.starts_with("bplist00") ? parseBinary(bytes) : parseXml(bytes), plist_free);
    if (plist_get_node_type(plist.get()) != PLIST_DICT)
      fail("its root is not a dictionary");
    return plist;
  });
}

std::string stringIn(const Plist &dictionary, const char *key) {
  const char *text = plist_get_string_ptr(plist_dict_get_item(dictionary.get(), key), nullptr);
  return text ? text : "";
}

} // namespace dsymkit
