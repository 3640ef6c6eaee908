#pragma once

#include "select/Mark.h"

namespace dsymkit {

struct CutScratch {
  /// The piece that each node becomes, or would.
  llvm::SmallVector<PieceIndex, 0> numbers;
  /// Where the graph grows. Its copy has no spare capacity.
  llvm::SmallVector<Piece, 0> pieces;
};

/// The kept nodes of an outline, and the edges among them, numbered afresh.
PieceGraph cutOutLivePieces(const Outline &outline, const Marks &marks, CutScratch &scratch);

} // namespace dsymkit
