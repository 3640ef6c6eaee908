#include "bundle/Plist.h"

#include "fs/MappedFile.h"
#include "support/Cursor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"

#include <climits>
#include <expat.h>

namespace dsymkit {
namespace {

/// Follows expat's events. It only records a fault, because nothing may be thrown through C.
struct Collector {
  void open(StringRef tag) {
    constexpr StringRef tags[] = {"plist", "dict", "array", "key",     "string", "data",
                                  "date",  "real", "true",  "integer", "false"};
    if (!llvm::is_contained(tags, tag))
      fault = ("a property list cannot have <" + tag + ">").str();
    if (tag == "plist")
      return;
    if (depth++ == 0)
      isDictionary = tag == "dict";
    text.clear();
  }

  void close(StringRef tag) {
    if (tag == "plist" || --depth != 1)
      return;
    if (tag == "string")
      strings[key] = text;
    key = tag == "key" ? text : "";
  }

  /// Not counting the optional <plist> around the root.
  size_t depth = 0;
  bool isDictionary = false;
  std::string key, text, fault;
  PlistStrings strings;
};

Collector &collectorOf(void *data) { return *static_cast<Collector *>(data); }

PlistStrings parseXmlPlist(StringRef text) {
  // A byte order mark overrides this encoding. The declaration does not: editors leave it stale.
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate("UTF-8"),
                                                                 XML_ParserFree);
  if (!parser)
    throw std::bad_alloc();
  Collector found;
  XML_SetUserData(parser.get(), &found);
  XML_SetElementHandler(
      parser.get(), [](void *data, const char *tag, const char **) { collectorOf(data).open(tag); },
      [](void *data, const char *tag) { collectorOf(data).close(tag); });
  XML_SetCharacterDataHandler(parser.get(), [](void *data, const char *part, int size) {
    collectorOf(data).text.append(part, size);
  });

  // XML allows no blank line before the declaration, with or without UTF-8's byte order mark.
  StringRef xml = text.ltrim(" \t\r\n\xef\xbb\xbf").take_front(INT_MAX);
  if (XML_Parse(parser.get(), xml.data(), xml.size(), /*isFinal=*/true) != XML_STATUS_OK) {
    XML_Error error = XML_GetErrorCode(parser.get());
    if (error == XML_ERROR_NO_MEMORY)
      throw std::bad_alloc();
    size_t blankLines = text.take_front(xml.begin() - text.begin()).count('\n');
    fail("it is neither XML nor a binary property list: line " +
         Twine(blankLines + XML_GetCurrentLineNumber(parser.get())) + ": " +
         XML_ErrorString(error));
  }
  if (!found.fault.empty())
    fail(found.fault);
  if (!found.isDictionary)
    fail("its root is not a dictionary");
  return std::move(found.strings);
}

// A binary property list is a run of objects, a table of their offsets, and a trailer that locates
// the table. Objects refer to each other by their numbers in it. All numbers are big-endian.

/// The high half of an object's first byte. The low half is its count of characters or entries.
enum Kind : uint8_t { Ascii = 0x5, Utf16 = 0x6, Dictionary = 0xd };

uint64_t readBigEndian(Cursor &in, uint64_t size) {
  uint64_t value = 0;
  for (uint8_t byte : in.bytes(size))
    value = value << 8 | byte;
  return value;
}

class BinaryPlist {
public:
  explicit BinaryPlist(StringRef bytes) : file{"the binary property list", asBytes(bytes)} {
    constexpr size_t trailerSize = 32;
    constexpr size_t unusedInTrailer = 6;
    Cursor trailer(file, bytes.drop_back(std::min(trailerSize, bytes.size())).size());
    trailer.skip(unusedInTrailer);
    offsetSize = trailer.u8();
    referenceSize = trailer.u8();
    objectCount = readBigEndian(trailer, 8);
    root = readBigEndian(trailer, 8);
    table = readBigEndian(trailer, 8);
    if (offsetSize == 0 || referenceSize == 0 || root >= objectCount || table > file.size() ||
        objectCount > (file.size() - table) / offsetSize)
      fail("the binary property list is cut short, or its trailer is damaged");
  }

  PlistStrings rootStrings() {
    auto [kind, count, keys] = objectAt(root);
    if (kind != Dictionary)
      fail("its root is not a dictionary");
    Cursor values = keys;
    values.skip(count * referenceSize);
    PlistStrings strings;
    while (count-- > 0) {
      std::string key = textAt(readBigEndian(keys, referenceSize));
      strings[key] = textAt(readBigEndian(values, referenceSize));
    }
    return strings;
  }

private:
  struct Object {
    uint8_t kind;
    uint64_t count;
    Cursor contents;
  };

  Object objectAt(uint64_t number) const {
    if (number >= objectCount)
      fail("the binary property list has no object " + Twine(number));
    Cursor entry(file, table + number * offsetSize);
    Cursor in(file, readBigEndian(entry, offsetSize));
    uint8_t marker = in.u8();
    uint8_t kind = marker >> 4;
    uint64_t count = marker & 0xf;
    // A count that does not fit follows as an integer object, whose marker gives log2 of its size.
    if (count == 0xf && llvm::is_contained({Ascii, Utf16, Dictionary}, kind))
      count = readBigEndian(in, uint64_t(1) << (in.u8() & 0x3));
    // No real count exceeds the file's size, and with this bound no product overflows.
    return {kind, std::min<uint64_t>(count, file.size()), in};
  }

  /// Empty for an object that is no string.
  std::string textAt(uint64_t number) {
    auto [kind, count, in] = objectAt(number);
    if (kind != Ascii && kind != Utf16)
      return "";
    // Entries can share one string, so a small file could stand for any amount of text.
    constexpr uint64_t mostCharacters = 16 << 20;
    characters += count;
    if (characters > mostCharacters)
      fail("its strings have more than " + Twine(mostCharacters) + " characters");
    if (kind == Ascii)
      return asText(in.bytes(count)).str();
    std::vector<llvm::UTF16> units(count);
    std::ranges::generate(units, [&] { return readBigEndian(in, 2); });
    std::string text;
    if (!llvm::convertUTF16ToUTF8String(units, text))
      in.reject("a string is not UTF-16");
    return text;
  }

  Section file;
  uint64_t offsetSize, referenceSize, objectCount, root, table;
  uint64_t characters = 0;
};

} // namespace

PlistStrings readPlist(const std::string &path) {
  return withContext("cannot read '" + path + "'", [&] {
    MappedFile file(path);
    StringRef bytes = asText(file.bytes());
    return bytes.starts_with("bplist00") ? BinaryPlist(bytes).rootStrings() : parseXmlPlist(bytes);
  });
}

std::string writePlist(std::initializer_list<std::pair<StringRef, StringRef>> entries) {
  std::string xml;
  llvm::raw_string_ostream out(xml);
  out << R"(<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
)";
  for (auto [key, value] : entries) {
    if (value.empty())
      continue;
    // XML cannot hold control characters or invalid UTF-8, even escaped.
    std::string text = llvm::json::fixUTF8(value);
    std::ranges::replace_if(text, [](uint8_t c) { return c < ' '; }, '?');
    out << "\t<key>" << key << "</key>\n\t<string>";
    llvm::printHTMLEscaped(text, out);
    out << "</string>\n";
  }
  out << "</dict>\n</plist>\n";
  return xml;
}

} // namespace dsymkit
