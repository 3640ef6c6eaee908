// Watches inputs and stages output, with the code in dsym/fs that every dsymkit tool uses.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <string>

namespace dsymkit::verify {

constexpr int exitTrouble = 2;

/// Notes a file that has been read into `contents`. Should it shrink, the crash becomes an error.
void noteInput(const std::string &path, std::string_view contents);

/// Throws std::runtime_error if a noted file has changed, since the findings then mean nothing.
void requireInputsUnchanged();

/// Replaces a file whole or not at all, with what `write` gives, unless it is a noted one.
/// Throws std::runtime_error.
void writeFile(const std::string &path, llvm::function_ref<void(llvm::raw_ostream &)> write);

} // namespace dsymkit::verify
