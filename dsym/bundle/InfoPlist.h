// The Info.plist of an application or framework, and the one of its dSYM.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace dsymkit {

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
std::string dsymInfoPlist(const BundleInfo &info, llvm::StringRef name, llvm::StringRef toolchain);

} // namespace dsymkit
