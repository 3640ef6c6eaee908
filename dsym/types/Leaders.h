// Each slot keeps one piece, its leader, and has one place in the output, its host.
//
// The leader is the first definition, or else the best of the declarations. A member's host is
// inside the leader of its class, so that the class has the members of all its copies. Any other
// leader is its own host, unless an earlier unit declares it with members: then it moves there, so
// that no specification leads to a later unit. A leader that is not its own host is a moved piece.
#pragma once

#include "live/Pieces.h"
#include "support/Workers.h"

namespace dsymkit {

/// A lower priority is better: by its rank, from 0 to 3, then by its unit, then by its place in
/// that.
inline uint64_t makePriority(uint64_t rank, const UnitGraph &unit, uint32_t index) {
  return rank << 62 | uint64_t(unit.number) << 32 | index;
}
/// The priority without its rank.
inline uint64_t positionIn(uint64_t priority) { return priority << 2 >> 2; }
inline uint32_t unitNumberIn(uint64_t priority) { return positionIn(priority) >> 32; }
inline uint32_t indexIn(uint64_t priority) { return uint32_t(priority); }

inline uint64_t priorityOf(const UnitGraph &unit, PieceIndex index) {
  KeyTraits traits = unit.pieces[index].traits;
  uint64_t rank = !traits.isDeclaration ? 0 : traits.isSizedDeclaration ? 1 : 2;
  return makePriority(rank, unit, index);
}

Resolution resolveLeaders(const Workers &workers, const LinkGraph &link);

/// Sets `isLeader` and `isHost` of each piece but the methods, and lists the moved pieces among
/// them.
void chooseLeaders(const Workers &workers, LinkGraph &link);

/// The last step of selection: says what is written where each piece stands.
void setDispositions(const Workers &workers, LinkGraph &link);

} // namespace dsymkit
