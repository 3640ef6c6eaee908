#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace dsymkit {

/// gdb has come to parse more names, and to print characters as numbers.
enum class GdbVersion : uint8_t { Gdb13, Current };

/// Appends gdb's spelling of a C or C++ name. If gdb would not parse the name, that is the name as
/// it stands. True if the other version may spell it differently.
bool appendGdbSpelling(llvm::StringRef name, GdbVersion version, std::string &out);

} // namespace dsymkit
