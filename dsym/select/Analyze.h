#pragma once

#include "select/CodeMap.h"
#include "select/Pieces.h"
#include "support/Diagnostics.h"
#include "support/Workers.h"

#include "llvm/ADT/StringMap.h"

#include <deque>

namespace dsymkit {

/// An input, and what is worth keeping of it.
struct LinkObject {
  Source &input;
  /// One for each unit.
  std::vector<CodeMap> code{};
  PieceGraph graph{};
  /// How many DIEs have each abbreviation, kept or not.
  std::vector<uint32_t> abbreviationUses{};
};

/// Objects whose damage showed only as they were written: each one's path, and the cause.
using DamagedObjects = llvm::StringMap<std::string>;

/// In output order: modules, and then the debug map's objects.
using LinkObjects = std::deque<LinkObject>;

/// Loads, marks and keys every object and the modules that they import. The keys go into `slots`.
/// An object that is damaged is left without pieces, and with a warning.
LinkObjects analyzeObjects(const Workers &workers,
                           llvm::function_ref<std::vector<Source *>()> nextBatch,
                           const InputOptions &options, const DamagedObjects &damaged,
                           KeyTable &slots, Diagnostics &diagnostics);

} // namespace dsymkit
