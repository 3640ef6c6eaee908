// Each slot keeps one piece: the first definition, or else the first declaration. Then each
// object is marked again, from its roots and its winners, stopping at pieces that others won.
#pragma once

#include "select/Analyze.h"

namespace dsymkit {

/// Sets the fate of every piece.
void electPieces(const Workers &workers, LinkObjects &objects, KeyTable &slots);

} // namespace dsymkit
