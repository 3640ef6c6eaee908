#pragma once

#include "index/Entry.h"

namespace dsymkit {

/// Bernstein's hash, case-folded for .debug_names and plain for the Apple tables. It equals
/// llvm::djbHash, but takes eight bytes a step: linkage names are most of what a C++ link hashes.
uint32_t hashName(llvm::StringRef name, Accelerator accelerator);

} // namespace dsymkit
