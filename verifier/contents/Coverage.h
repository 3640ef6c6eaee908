// How much of a file's code a symbolizer can name.
#pragma once

#include "input/CodeMap.h"
#include "support/Findings.h"

#include <optional>

namespace dsymkit::verify {

struct Coverage {
  uint64_t codeBytes = 0; // without padding, stubs, jump tables and generated code without lines
  uint64_t coveredBytes = 0;
  /// It holds C++ code of Swift's runtime, which Xcode links in for older systems.
  bool hasSwiftRuntime = false;
  /// A build from bitcode has moved its names into a .bcsymbolmap.
  bool hasHiddenNames = false;

  /// As in `97.3%`. Rounded down, so that 100.0% means every byte.
  std::string percent() const;
};

/// The code of which the DWARF says something.
struct DescribedCode {
  const AddressSet &functions;
  AddressSet covered;   // has a function and a line
  AddressSet generated; // in functions that the compiler marks as its own
  AddressSet rows;      // in some line table, with or without a function
};

/// Below `minimum`, a percentage, this reports the largest symbols without a function and a line.
Coverage checkCoverage(const CodeMap &code, const DescribedCode &described, double minimum,
                       Findings &findings);

} // namespace dsymkit::verify
