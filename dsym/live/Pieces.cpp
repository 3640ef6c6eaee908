#include "live/Pieces.h"

namespace dsymkit {

UnitGraph *UnitGraph::siblingAt(InputOffset offset) const {
  auto sibling = llvm::partition_point(
      siblings, [&](const UnitGraph &other) { return other.input->end <= offset; });
  return sibling != siblings.end() && sibling->input->contains(offset) ? &*sibling : nullptr;
}

PieceRef UnitGraph::specificationOf(const Die &die) {
  if (!die.has(HasSpecification))
    return {};
  auto target = input->findTarget(die.find(DW_AT_specification, ValueKind::Reference));
  return target && input->contains(*target) ? pieceAt(*target) : PieceRef();
}

void UnitGraph::warn(WarningId id, StringRef cause, StringRef loss) {
  if (llvm::none_of(warnings, [&](const Warning &earlier) { return earlier.loss == loss; }))
    warnings.emplace_back(id, cause, loss);
}

void UnitGraph::appendPieces(const UnitGraph &from, PieceIndex begin, PieceIndex end) {
  PieceIndex shift = pieces.size() - begin;
  for (PieceIndex index = begin; index < end; ++index) {
    Piece &piece = pieces.add(from.pieces[index]);
    piece.parent += shift;
    piece.end += shift;
    piece.firstReference = references.size();
    for (InputOffset target : from.referencesOf(index))
      references.add(target);
  }
  auto appendRecords = [&](const auto &records, auto &to) {
    auto *record = llvm::partition_point(records, [&](auto &other) { return other.piece < begin; });
    for (; record != records.end() && record->piece < end; ++record)
      to.add(*record).piece += shift;
  };
  appendRecords(from.claims, claims);
  appendRecords(from.aliases, aliases);
}

void UnitGraph::finishPieces() {
  assert(std::ranges::is_sorted(pieces, {}, offsetOf) && "pieces are in DIE order");
  pieces.shrinkToFit();
  references.shrinkToFit();
  claims.shrinkToFit();
  bins = Bins(pieces, offsetOf);
}

PieceRef UnitGraph::firstCopyOf(InputOffset duplicate) const {
  const Duplicate *found = llvm::partition_point(
      duplicates, [&](const Duplicate &other) { return other.offset < duplicate; });
  if (found == duplicates.end() || found->offset != duplicate)
    return {};
  return {found->unitOfFirstCopy, found->firstCopy};
}

void UnitGraph::forgetPieces() {
  duplicates = {};
  if (hasFirstCopies)
    return;
  pieces = {};
  bins = {};
}

} // namespace dsymkit
