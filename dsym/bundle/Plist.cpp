#include "bundle/Plist.h"

#include "fs/MappedFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace dsymkit {

PlistStrings readPlist(const std::string &path) {
  return withContext("cannot read '" + path + "'", [&] {
    MappedFile file(path);
    StringRef bytes = asText(file.bytes());
    return bytes.starts_with("bplist00") ? parseBinaryPlist(bytes) : parseXmlPlist(bytes);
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
