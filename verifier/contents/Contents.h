// The checks of everything but the indexes.
#pragma once

#include "contents/AddressMap.h"
#include "contents/Coverage.h"

namespace dsymkit::verify {

/// What a team asks of its releases, beyond their being right.
struct ReleasePolicy {
  std::optional<double> minCoverage; // a percentage
  std::vector<std::string> forbiddenPaths;
};

struct Contents {
  Coverage coverage;
  CodeOwners owners;
};

Contents checkContents(const Image &program, const DebugInfo &debugInfo,
                       const ReleasePolicy &policy, Findings &findings);

} // namespace dsymkit::verify
