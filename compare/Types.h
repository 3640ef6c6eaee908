#pragma once

#include "compare/Excuses.h"

namespace dsymkit::compare {

/// Checks the types of a file against those of one that shares nothing. Names prove nothing here:
/// from every variable and function that has code or data, it follows both files side by side
/// through each member. Prints the first places where they part, and returns how many there are.
Differences compareTypes(llvm::DWARFContext &reference, llvm::DWARFContext &candidate,
                         const Excuses *excuses, llvm::raw_ostream &out);

} // namespace dsymkit::compare
