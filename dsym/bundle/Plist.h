// Property lists, as far as a dSYM needs them: the strings of the dictionary at the root.
#pragma once

#include "support/Error.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

using PlistStrings = llvm::StringMap<std::string>;

/// Reads an XML or a binary list. Other values are passed over, however deeply they are nested.
PlistStrings readPlist(const std::string &path);

PlistStrings parseXmlPlist(StringRef text);
PlistStrings parseBinaryPlist(StringRef bytes);

/// An XML list of these keys and values, without those whose value is empty.
std::string writePlist(std::initializer_list<std::pair<StringRef, StringRef>> entries);

} // namespace dsymkit
