#include "types/Leaders.h"

#include "types/Units.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// The priority of a class that cannot move. It beats all others, as no class is a unit's first
/// piece.
constexpr uint64_t leaderStays = 0;

/// The first declaration of each class that has members of its own. In Swift, any may be the
/// specification of another type.
Resolution findEarlyHosts(const Workers &workers, const LinkGraph &link) {
  Resolution hosts(link.slotLimit);
  forEachUnit(workers, link, [&](const UnitGraph &unit) {
    for (const Claim &claim : unit.claims)
      if (const Piece &piece = unit.pieces[claim.piece]; piece.isImmovable)
        hosts.offer(piece.slot, leaderStays);
      else if (piece.traits.isDeclaration &&
               (piece.end > claim.piece + 1 || unit.family == Family::Swift))
        hosts.offer(piece.slot, positionIn(priorityOf(unit, claim.piece)));
  });
  return hosts;
}

void placeLeaders(UnitGraph &unit, const Resolution &leaders, const Resolution &earlyHosts) {
  for (auto [index, piece] : llvm::enumerate(unit.pieces)) {
    if (piece.isLocal())
      continue;
    uint64_t priority = priorityOf(unit, index);
    uint64_t leader = leaders.leader(piece.slot);
    assert(leader <= priority && "every piece was offered");
    piece.isLeader = leader == priority;
    const Piece *owner = piece.isOutOfClass ? nullptr : unit.ownerOf(piece);
    // A member stays in place only if its class does. Most other leaders always do. A class goes to
    // whichever comes first, its leader or a declaration that has members.
    if (owner)
      piece.isHost = piece.isLeader && owner->isLeader && owner->isHost;
    else if (piece.kind != PieceKind::Class || earlyHosts.leader(piece.slot) == leaderStays)
      piece.isHost = piece.isLeader;
    else if (piece.isLeader || piece.traits.isDeclaration)
      piece.isHost =
          positionIn(priority) == std::min(positionIn(leader), earlyHosts.leader(piece.slot));
    if (piece.isLeader && !piece.isHost)
      unit.movedPieces.push_back({piece.offset, piece.slot, owner ? owner->slot : noSlot});
  }
}

bool isWrittenHere(UnitGraph &unit, const Piece &piece) {
  if (piece.isPinned || (piece.isLeader && piece.isHost))
    return true;
  if (!piece.isLocal())
    return false;
  const Piece *owner = unit.ownerOf(piece);
  return piece.isReferenced || (owner ? owner->isLeader : piece.kind != PieceKind::Scope);
}

/// Gives something that is written the scopes and classes around it.
void enclose(UnitGraph &unit, const Piece &inner) {
  for (PieceIndex index = inner.parent; index != noPiece; index = unit.pieces[index].parent) {
    Piece &outer = unit.pieces[index];
    if (outer.hasOutputChildren)
      return;
    outer.hasOutputChildren = true;
    if (outer.disposition == Disposition::Dropped)
      outer.disposition = dispositionAsScope(outer);
  }
}

} // namespace

Resolution resolveLeaders(const Workers &workers, const LinkGraph &link) {
  Resolution resolution(link.slotLimit);
  forEachUnit(workers, link, [&](const UnitGraph &unit) {
    for (auto [index, piece] : llvm::enumerate(unit.pieces))
      if (!piece.isLocal())
        resolution.offer(piece.slot, priorityOf(unit, index));
  });
  return resolution;
}

void chooseLeaders(const Workers &workers, LinkGraph &link) {
  llvm::TimeTraceScope trace("Choose leaders");
  Resolution leaders = resolveLeaders(workers, link);
  Resolution earlyHosts = findEarlyHosts(workers, link);
  forEachUnit(workers, link, [&](UnitGraph &unit) { placeLeaders(unit, leaders, earlyHosts); });
}

void setDispositions(const Workers &workers, LinkGraph &link) {
  llvm::TimeTraceScope trace("Set dispositions");
  if (link.hostUnits.empty())
    link.hostUnits.assign(link.slotLimit, LinkGraph::noUnit);
  forEachUnit(workers, link, [&](UnitGraph &unit) {
    for (Piece &piece : unit.pieces) {
      if (isWrittenHere(unit, piece))
        piece.disposition = Disposition::Written;
      if (piece.disposition == Disposition::Written || piece.isHost)
        enclose(unit, piece);
      assert((!piece.isHost || !piece.isLocal()) && "only a slot has a host");
      if (piece.isHost)
        link.hostUnits[piece.slot] = unit.number;
    }
    unit.claims = {};
  });
}

} // namespace dsymkit
