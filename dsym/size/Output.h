#pragma once

#include "size/Report.h"

#include "llvm/Support/raw_ostream.h"

namespace dsymkit::sizes {

/// Prints the `top` largest rows, or all if that is 0, in lines of at most `columns`.
void printText(const Report &report, size_t top, size_t columns, llvm::raw_ostream &out);
void printJson(const Report &report, llvm::raw_ostream &out);
/// One page, with the JSON report in it.
void printHtml(const Report &report, llvm::raw_ostream &out);

} // namespace dsymkit::sizes
