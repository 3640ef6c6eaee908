#pragma once

#include "input/Modules.h"
#include "select/CodeMap.h"
#include "select/Pieces.h"
#include "support/Diagnostics.h"
#include "support/Workers.h"

#include <deque>

namespace dsymkit {

/// An input, and what is worth keeping of it.
struct LinkObject {
  InputObject input;
  /// One for each unit.
  std::vector<CodeMap> code;
  PieceGraph graph;
  /// How many DIEs have each abbreviation, kept or not.
  std::vector<uint32_t> abbreviationUses;
  std::vector<ModuleImport> imports;
};

/// Objects whose damage showed only as they were written: each one's path, and the cause.
using DamagedObjects = llvm::StringMap<std::string>;

/// In output order: modules, and then the debug map's objects.
using LinkObjects = std::deque<LinkObject>;

/// Loads, marks and keys every object and the modules that they import. The keys go into `slots`.
/// An object that is damaged is left without pieces, and with a warning.
LinkObjects analyzeObjects(const Workers &workers, const DebugMap &map, const InputOptions &options,
                           const DamagedObjects &damaged, ObjectStore &store, KeyTable &slots,
                           Diagnostics &diagnostics);

} // namespace dsymkit
