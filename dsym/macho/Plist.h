// Reads a property list through libplist, which neither says why it fails nor limits its recursion.
#pragma once

#include <memory>
#include <string>

namespace dsymkit {

using Plist = std::unique_ptr<void, void (*)(void *)>;

/// An XML or binary property list whose root is a dictionary.
Plist readPlist(const std::string &path);

/// Empty if the key is missing, or has no string.
std::string stringIn(const Plist &dictionary, const char *key);

} // namespace dsymkit
