// A fact is one thing that a debugger can learn from a dSYM, as a line of text that does not depend
// on layout: no offsets, no attribute forms, no trace of which copy of a type was kept.
#pragma once

#include "compare/DebugFile.h"

namespace dsymkit::compare {

enum class FactKind : uint8_t { Uuid, Symbol, Code, Line, AddressRange, Type, Name };
constexpr StringRef factKindNames[] = {"uuid", "symbol", "code", "line", "arange", "type", "name"};

using FactVisitor = llvm::function_ref<void(FactKind, StringRef)>;

/// A fact may come more than once.
void forEachFact(const Image &image, FactVisitor visit);

} // namespace dsymkit::compare
