// Turns cold blocks, or the clusters of a cluster file, into the parts of an ELF function.

#pragma once

#include "core/ClusterFile.h"
#include "core/FlowGraph.h"

#include <compare>
#include <tuple>

namespace dsymkit::plugin {

struct PartId {
  enum Kind : uint8_t { Entry, Numbered, Exception, Cold } kind = Entry;
  unsigned number = 0; ///< The N of `foo.__part.N`.

  auto operator<=>(const PartId &) const = default;
};

struct Placement {
  PartId part;
  size_t position = 0; ///< Orders the blocks of a part.
  Reason reason = Reason::None;
};

/// The order of the blocks in the function. Landing pads come last, because unwind directives can
/// only be repeated from an earlier block, and the prologue may be in any other part.
inline bool comesBefore(const Placement &left, const Placement &right) {
  auto rank = [](const Placement &each) {
    return std::tuple(each.part.kind == PartId::Exception, each.part, each.position);
  };
  return rank(left) < rank(right);
}

/// A placement for each block. In every layout the entry block comes first, pinned blocks share
/// its part, and all landing pads share one part, because the exception table has one base address.
using Layout = std::vector<Placement>;

Layout layOutColdBlocks(const FlowGraph &graph, const std::vector<bool> &pinned,
                        llvm::ArrayRef<Reason> reasons);

/// `clusters` holds indexes into `graph`. The blocks that it leaves out are cold.
Layout layOutClusters(const FlowGraph &graph, const std::vector<bool> &pinned,
                      const Clusters &clusters);

} // namespace dsymkit::plugin
