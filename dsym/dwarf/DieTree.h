// The scan: one pass that steps over every DIE and records the shape of the tree in a flat array.
// A subtree is a run of that array, so no later pass needs recursion.
#pragma once

#include "dwarf/Unit.h"
#include "support/OffsetIndex.h"

namespace dsymkit {

using DieIndex = uint32_t;
constexpr DieIndex noDie = OffsetIndex::absent;

class DieTree {
public:
  struct Node {
    InputOffset offset;
    DieIndex parent;
    /// Just past its last descendant.
    DieIndex end;
    uint32_t abbreviation;
  };

  /// Replaces the contents with the DIEs of consecutive units, reusing the memory.
  void scan(std::span<const Unit> units);

  DieIndex size() const { return nodes.size(); }
  const Node &operator[](DieIndex die) const { return nodes[die]; }

  /// noDie unless a DIE starts at `offset`.
  DieIndex find(InputOffset offset) const { return byOffset.find(offset); }

  /// The last DIE that starts before `offset`, which must lie past the first.
  DieIndex lastBefore(InputOffset offset) const {
    return llvm::partition_point(nodes, [&](const Node &node) { return node.offset < offset; }) -
           nodes.begin() - 1;
  }

private:
  void scanUnit(const Unit &unit);

  llvm::SmallVector<Node, 0> nodes;
  OffsetIndex byOffset;
};

} // namespace dsymkit
