#pragma once

#include "select/Mark.h"

namespace dsymkit {

/// The kept nodes of an outline, and the edges among them, numbered afresh.
PieceGraph cutOutLivePieces(const Outline &outline, const Marks &marks);

} // namespace dsymkit
