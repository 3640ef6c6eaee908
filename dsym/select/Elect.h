// Each slot keeps one piece, its winner, and has one place in the output, its host.
//
// The winner is the first definition, or else the best of the declarations. A member's host is
// inside the winner of its class, so that the class has the members of all its copies. Any other
// winner is its own host, unless an earlier unit declares it with members: then it moves there, so
// that no specification leads to a later unit. A winner that is not its own host is a graft.
#pragma once

#include "select/Pieces.h"
#include "support/Workers.h"

namespace dsymkit {

/// A lower bid is better: by its rank, from 0 to 3, then by its unit, then by its place in that.
inline uint64_t makeBid(uint64_t rank, const UnitGraph &unit, uint32_t index) {
  return rank << 62 | uint64_t(unit.number) << 32 | index;
}
/// The bid without its rank.
inline uint64_t positionIn(uint64_t bid) { return bid << 2 >> 2; }
inline uint32_t unitNumberIn(uint64_t bid) { return positionIn(bid) >> 32; }
inline uint32_t indexIn(uint64_t bid) { return uint32_t(bid); }

inline uint64_t bidOf(const UnitGraph &unit, PieceIndex index) {
  KeyTraits traits = unit.pieces[index].traits;
  uint64_t rank = !traits.isDeclaration ? 0 : traits.isSizedDeclaration ? 1 : 2;
  return makeBid(rank, unit, index);
}

Election electBestCopies(const Workers &workers, const LinkGraph &link);

/// Sets `isWinner` and `isHost` of each piece but the methods, and lists the grafts among them.
void electPieces(const Workers &workers, LinkGraph &link);

/// The last step of selection: says what is written where each piece stands.
void setFates(const Workers &workers, LinkGraph &link);

} // namespace dsymkit
