// How much of a file's code a symbolizer can name.
#pragma once

#include "input/CodeMap.h"
#include "support/Findings.h"

#include <optional>

namespace dsymkit::verify {

struct Coverage {
  uint64_t codeBytes = 0; // without padding and the linker's stubs
  uint64_t coveredBytes = 0;

  /// As in `97.3%`. Rounded down, so that 100.0% means every byte.
  std::string percent() const;
};

/// `covered` has a function and a line, and `functionCode` at least a function. Below `minimum`,
/// a percentage, this reports the largest symbols without.
Coverage checkCoverage(const CodeMap &code, const AddressSet &functionCode,
                       const AddressSet &covered, double minimum, Findings &findings);

} // namespace dsymkit::verify
