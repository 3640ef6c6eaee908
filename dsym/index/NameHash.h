#pragma once

#include "index/Entry.h"

namespace dsymkit {

/// Bernstein's hash, case-folded for .debug_names and plain for the Apple tables. Folding takes
/// what is not UTF-8 as U+FFFD.
uint32_t hashName(llvm::StringRef name, Accelerator accelerator);

/// The plain hash of a text that ends in `name`, where `seed` is that of its start.
uint32_t continueHash(uint32_t seed, llvm::StringRef name);

} // namespace dsymkit
