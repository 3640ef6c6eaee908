#pragma once

#include "compare/DebugFile.h"

namespace dsymkit::compare {

/// Prints, for each kind of fact, how many the candidate lacks or adds, with examples. Returns how
/// many of those are faults.
size_t compareFacts(const Image &reference, const Image &candidate, llvm::raw_ostream &out);

} // namespace dsymkit::compare
