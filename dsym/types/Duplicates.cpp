#include "types/Duplicates.h"

#include "types/Cut.h"
#include "types/DeepHashes.h"

#include <mutex>

namespace dsymkit {
namespace {

/// Calls `visit(begin, end)` for each scope alone, and for each other child of a scope together
/// with its members. A class is written from its list of pieces, so it keeps all of them or none.
template <typename Visit> void forEachGroup(const List<Piece> &pieces, Visit visit) {
  for (PieceIndex begin = 0, end = 0; begin < pieces.size(); begin = end) {
    end = pieces[begin].kind == PieceKind::Scope ? begin + 1 : pieces[begin].end;
    visit(begin, end);
  }
}

/// Leaves the unit with the pieces that are not `isDropped`, and with the duplicates that they
/// need.
void removePieces(Outline &outline, const List<bool> &isDropped,
                  std::span<const PieceRef> firstCopies) {
  UnitGraph &unit = *outline.graph;
  UnitGraph kept;
  List<bool> isTarget;
  isTarget.assign(unit.pieces.size(), false);
  forEachGroup(unit.pieces, [&](PieceIndex begin, PieceIndex end) {
    if (isDropped[begin])
      return;
    kept.appendPieces(unit, begin, end);
    NodeIndex first = outline.dies.find(unit.pieces[begin].offset)->number;
    NodeIndex last = outline.endOfGroup(first);
    for (uint32_t i = outline.nodes[first].firstReference; i < outline.nodes[last].firstReference;
         ++i)
      if (PieceRef target = unit.pieceAt(outline.references[i]))
        isTarget[target.index] = true;
  });
  for (auto [index, piece] : llvm::enumerate(unit.pieces))
    if (isDropped[index] && isTarget[index])
      unit.duplicates.add({piece.offset, firstCopies[index].index, firstCopies[index].unit});
  unit.duplicates.shrinkToFit();
  unit.pieces = std::move(kept.pieces);
  unit.references = std::move(kept.references);
  unit.claims = std::move(kept.claims);
  unit.aliases = std::move(kept.aliases);
  relinkScopes(outline);
  unit.finishPieces();
}

} // namespace

// Units that each define other classes of one header have few duplicates, and the search would slow
// their link by a third. So it goes on while it drops most pieces, and else only tries now and
// then.
bool DuplicateFilter::isWorthSearching() const {
  constexpr size_t firstTrial = 50'000;
  return piecesKept <= firstTrial + piecesDropped / 8 + piecesSeen / 64;
}

void DuplicateFilter::dropDuplicates(Outline &outline, uint32_t position) {
  UnitGraph &unit = *outline.graph;
  piecesSeen += unit.pieces.size();
  if (unit.family == Family::Unshared || piecesSeen < threshold || !isWorthSearching())
    return;
  List<uint64_t> hashes = deepHashesOf(unit);
  std::vector<PieceRef> found = findFirstCopies(unit, hashes, position);

  List<bool> isDropped;
  forEachGroup(unit.pieces, [&](PieceIndex begin, PieceIndex end) {
    bool areDuplicates = true;
    for (PieceIndex index = begin; index < end; ++index)
      areDuplicates &= found[index] && !unit.pieces[index].isPinned;
    for (PieceIndex index = begin; index < end; ++index)
      isDropped.add(areDuplicates);
  });
  size_t droppedCount = llvm::count(isDropped, true);
  piecesDropped += droppedCount;
  piecesKept += isDropped.size() - droppedCount;
  if (droppedCount > 0)
    removePieces(outline, isDropped, found);

  std::scoped_lock lock(mutex);
  PieceRef next{&unit, 0};
  for (auto [hash, firstCopy, dropped] : llvm::zip(hashes, found, isDropped)) {
    if (!dropped && !firstCopy && !next->isLocal())
      addFirstCopy(next, hash, position);
    next.index += !dropped;
  }
}

std::vector<PieceRef> DuplicateFilter::findFirstCopies(const UnitGraph &unit,
                                                       const List<uint64_t> &hashes,
                                                       uint32_t position) {
  constexpr size_t prefetchDistance = 8;
  std::vector<PieceRef> found(hashes.size());
  std::shared_lock lock(mutex);
  for (auto [index, piece] : llvm::enumerate(unit.pieces)) {
    if (index + prefetchDistance < hashes.size())
      places.prefetch(hashes[index + prefetchDistance]);
    uint32_t place = piece.isLocal() ? IntegerMap::absent : places.find(hashes[index]);
    if (place == IntegerMap::absent)
      continue;
    if (const FirstCopy &firstCopy = firstCopies[place];
        firstCopy.position < position && firstCopy.slot == piece.slot)
      found[index] = firstCopy.piece;
  }
  return found;
}

void DuplicateFilter::addFirstCopy(PieceRef piece, uint64_t hash, uint32_t position) {
  piece.unit->hasFirstCopies = true;
  FirstCopy firstCopy{piece, position, piece->slot};
  FirstCopy &known = firstCopies[places.findOrAdd(hash, [&] {
    firstCopies.add(firstCopy);
    return firstCopies.size() - 1;
  })];
  if (position < known.position)
    known = firstCopy;
}

} // namespace dsymkit
