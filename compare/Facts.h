// A fact is one thing that a debugger can learn from a dSYM, as a line of text that does not depend
// on layout: no offsets, no attribute forms, no trace of which copy of a type was kept.
#pragma once

#include "compare/DebugFile.h"

#include "llvm/ADT/AddressRanges.h"

namespace dsymkit::compare {

enum class FactKind : uint8_t { Uuid, Symbol, Code, Line, AddressRange, Type, Name };
constexpr StringRef factKindNames[] = {"uuid", "symbol", "code", "line", "arange", "type", "name"};

struct Fact {
  FactKind kind;
  StringRef text{};
  /// What a fact of code, a type or a name is about.
  llvm::DWARFDie die{};
  /// A fact of code without its types, or of a name without its scopes.
  StringRef untyped{};
  /// The addresses of a line or an address range.
  uint64_t start = 0, end = 0;
};

using FactVisitor = llvm::function_ref<void(const Fact &)>;

/// A fact may come more than once.
void forEachFact(const Image &image, FactVisitor visit);

/// What .debug_aranges covers.
llvm::AddressRanges unitRangesOf(llvm::DWARFContext &context);

} // namespace dsymkit::compare
