// DWARF does not say who a DIE's parent is. One pass over a unit finds out for all its DIEs.
#pragma once

#include "dwarf/Unit.h"

namespace dsymkit {

using DieIndex = uint32_t;
constexpr DieIndex noDie = ~0U;

class DieTree {
public:
  struct Node {
    InputOffset offset;
    DieIndex parent;
  };

  explicit DieTree(const Unit &unit);

  const Node &operator[](DieIndex die) const { return nodes[die]; }

  /// The last DIE that starts before `offset`, which must lie past the first.
  DieIndex lastBefore(InputOffset offset) const {
    return llvm::partition_point(nodes, [&](const Node &node) { return node.offset < offset; }) -
           nodes.begin() - 1;
  }

private:
  std::vector<Node> nodes;
};

} // namespace dsymkit
