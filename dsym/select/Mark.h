// Finds the pieces of an object that its live code and data can reach. Units, namespaces and
// modules are scopes: they are kept only as far as needed. Any other child of a scope is kept
// whole or not at all.
#pragma once

#include "select/CodeMap.h"
#include "select/Outline.h"

namespace dsymkit {

/// What is known of an outline's nodes. The worker's next object reuses the memory.
struct Marks {
  enum Flag : uint8_t {
    IsKept = 1 << 0,
    IsReferenced = 1 << 1,
    /// A debugger looks for it without following a reference.
    IsRoot = 1 << 2,
  };

  /// An expression names a DIE by its place in the unit, so no other copy will do.
  struct ExpressionEdge {
    PieceIndex from;
    PieceIndex to;

    auto operator<=>(const ExpressionEdge &) const = default;
  };

  std::vector<uint8_t> flags;
  /// One for each of the outline's references. Those of dead nodes hold nothing.
  llvm::SmallVector<Edge, 0> edges;
  size_t liveEdgeCount = 0;
  /// In order, once marking is over.
  std::vector<ExpressionEdge> expressionEdges;
};

/// Fills `marks`, and returns each unit's live code. Nothing is kept of an object whose addresses
/// are all dead, and everything of a module.
std::vector<CodeMap> markReachable(const Source &object, const Outline &outline, Marks &marks);

} // namespace dsymkit
