#pragma once

#include "compare/Excuses.h"

namespace dsymkit::compare {

/// Prints, for each kind of fact, how many the candidate lacks or adds, with examples. Without
/// `excuses`, there are only faults.
Differences compareFacts(const Image &reference, const Image &candidate, const Excuses *excuses,
                         llvm::raw_ostream &out);

} // namespace dsymkit::compare
