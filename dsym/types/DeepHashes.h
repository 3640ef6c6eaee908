// A piece's deep hash covers all that a walk from it can reach in its unit: through references, up
// to a member's class, and down to a class's static members. Those are the edges that colour
// refinement follows, so two pieces with one deep hash always end with one colour.
//
// Types form cycles:
//
//     struct List { Node *first; };   struct Node { List *owner; int value; };
//
// The hash of `int` is that of its own contents. List, Node and the two pointers reach each other,
// so none can be hashed first. Instead each is hashed with the deep hashes of its targets outside
// the cycle, and the shallow hashes of those inside. The sum of the four then goes into each.
#pragma once

#include "live/Pieces.h"

namespace dsymkit {

/// By piece. That of a local piece means nothing. The unit must be the only one of its source.
List<uint64_t> deepHashesOf(UnitGraph &unit);

} // namespace dsymkit
