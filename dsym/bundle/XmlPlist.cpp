#include "bundle/Plist.h"

#include "llvm/ADT/STLExtras.h"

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

} // namespace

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

} // namespace dsymkit
