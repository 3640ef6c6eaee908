// Property lists, as far as a dSYM needs them: the strings of the dictionary at the root.
#pragma once

#include "support/Error.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

using PlistStrings = llvm::StringMap<std::string>;

/// Reads an XML or a binary list. Other values are passed over, however deeply they are nested.
PlistStrings readPlist(const std::string &path);

/// An XML list of these keys and values, without those whose value is empty.
std::string writePlist(std::initializer_list<std::pair<StringRef, StringRef>> entries);

// The Info.plist of an application or framework, and the one of its dSYM.

/// Each is empty where the bundle does not say.
struct BundleInfo {
  std::string identifier, version, shortVersion;
};

/// The values of the nearest bundle around `binaryPath` that has an identifier, whatever its
/// executable is. Failing that, those of the nearest bundle.
BundleInfo enclosingBundleInfo(const std::string &binaryPath);

/// The executable of an `.app`, a `.framework` or a similar folder.
std::string bundleExecutable(const std::string &bundle);

/// `name` stands in for a missing identifier.
std::string dsymInfoPlist(const BundleInfo &info, StringRef name, StringRef toolchain);

} // namespace dsymkit
