#include "select/Elect.h"

#include "select/Sources.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// The bid of a class that cannot move. It beats all others, as no class is a unit's first piece.
constexpr uint64_t winnerStays = 0;

/// The first declaration of each class that has members of its own. In Swift, any may be the
/// specification of another type.
Election electEarlyHosts(const Workers &workers, const LinkGraph &link) {
  Election hosts(link.slotLimit);
  forEachUnit(workers, link, [&](const UnitGraph &unit) {
    for (const Claim &claim : unit.claims)
      if (const Piece &piece = unit.pieces[claim.piece]; piece.isImmovable)
        hosts.bid(piece.slot, winnerStays);
      else if (piece.traits.isDeclaration &&
               (piece.end > claim.piece + 1 || unit.family == Family::Swift))
        hosts.bid(piece.slot, positionIn(bidOf(unit, claim.piece)));
  });
  return hosts;
}

void placeWinners(UnitGraph &unit, const Election &winners, const Election &earlyHosts) {
  for (auto [index, piece] : llvm::enumerate(unit.pieces)) {
    if (piece.isLocal())
      continue;
    uint64_t bid = bidOf(unit, index);
    uint64_t winner = winners.winner(piece.slot);
    piece.isWinner = winner == bid;
    const Piece *owner = piece.standsAlone ? nullptr : unit.ownerOf(piece);
    // A member stays in place only if its class does. Most other winners always do. A class goes to
    // whichever comes first, its winner or a declaration that has members.
    if (owner)
      piece.isHost = piece.isWinner && owner->isWinner && owner->isHost;
    else if (piece.kind != PieceKind::Class || earlyHosts.winner(piece.slot) == winnerStays)
      piece.isHost = piece.isWinner;
    else if (piece.isWinner || piece.traits.isDeclaration)
      piece.isHost = positionIn(bid) == std::min(positionIn(winner), earlyHosts.winner(piece.slot));
    if (piece.isWinner && !piece.isHost)
      unit.grafts.push_back({piece.offset, piece.slot, owner ? owner->slot : noSlot});
  }
}

bool isWrittenHere(UnitGraph &unit, const Piece &piece) {
  if (piece.isPinned || (piece.isWinner && piece.isHost))
    return true;
  if (!piece.isLocal())
    return false;
  const Piece *owner = unit.ownerOf(piece);
  return piece.isWanted ||
         (owner ? owner->isWinner && owner->isHost : piece.kind != PieceKind::Scope);
}

/// Gives something that is written the scopes and classes around it.
void enclose(UnitGraph &unit, const Piece &inner) {
  for (PieceIndex index = inner.parent; index != noPiece; index = unit.pieces[index].parent) {
    Piece &outer = unit.pieces[index];
    if (outer.hasOutputChildren)
      return;
    outer.hasOutputChildren = true;
    if (outer.fate == Fate::Dropped)
      outer.fate = fateAsScope(outer);
  }
}

} // namespace

Election electBestCopies(const Workers &workers, const LinkGraph &link) {
  Election election(link.slotLimit);
  forEachUnit(workers, link, [&](const UnitGraph &unit) {
    for (auto [index, piece] : llvm::enumerate(unit.pieces))
      if (!piece.isLocal())
        election.bid(piece.slot, bidOf(unit, index));
  });
  return election;
}

void electPieces(const Workers &workers, LinkGraph &link) {
  llvm::TimeTraceScope trace("Elect");
  Election winners = electBestCopies(workers, link);
  Election earlyHosts = electEarlyHosts(workers, link);
  forEachUnit(workers, link, [&](UnitGraph &unit) { placeWinners(unit, winners, earlyHosts); });
}

void setFates(const Workers &workers, LinkGraph &link) {
  llvm::TimeTraceScope trace("Set fates");
  if (link.hostUnits.empty())
    link.hostUnits.assign(link.slotLimit, LinkGraph::noUnit);
  forEachUnit(workers, link, [&](UnitGraph &unit) {
    for (Piece &piece : unit.pieces) {
      if (isWrittenHere(unit, piece))
        piece.fate = Fate::Written;
      if (piece.fate == Fate::Written || piece.isHost)
        enclose(unit, piece);
      if (piece.isHost)
        link.hostUnits[piece.slot] = unit.number;
    }
    unit.claims = {};
  });
}

} // namespace dsymkit
