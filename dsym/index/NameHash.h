#pragma once

#include "index/Entry.h"

namespace dsymkit {

/// Bernstein's hash, case-folded for .debug_names and plain for the Apple tables. Folding takes
/// what is not UTF-8 as U+FFFD.
uint32_t hashName(llvm::StringRef name, Accelerator accelerator);

} // namespace dsymkit
