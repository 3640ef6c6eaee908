#pragma once

#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace dsymkit::plugin {

/// Why a block can leave the hot part of its function. Of two calls, the later reason wins.
enum class Reason : uint8_t {
  None,
  UnlikelyBranch,
  ColdCall,
  NoReturn,
  Throw,
  Exception,
  Profile,
  Listed,
  Unlisted,
};

struct Edge {
  unsigned target;
  uint32_t weight; ///< Relative to the block's other edges.
};

struct Block {
  llvm::SmallVector<Edge, 2> successors; ///< Without the edges to landing pads.
  std::optional<unsigned> unwindsTo;     ///< Only `findRegions` needs this.
  bool isLandingPad = false;
  bool returns = false;
  Reason call = Reason::None; ///< ColdCall, NoReturn or Throw, if the block makes such a call.
  uint64_t frequency = 0;     ///< With a profile: relative to the function's other blocks.
  uint64_t count = 0;         ///< With a profile: runs or samples.
};

/// A function's control flow, from IR or from machine code. Block 0 is the entry.
using FlowGraph = std::vector<Block>;

} // namespace dsymkit::plugin
