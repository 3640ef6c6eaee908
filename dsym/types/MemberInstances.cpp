#include "types/MemberInstances.h"

#include "support/IntegerMap.h"
#include "types/Colours.h"
#include "types/DieHasher.h"
#include "types/SharedUnits.h"

namespace dsymkit {
namespace {

/// The shared unit that a piece goes to, perhaps as a member. noUnit if it stays.
uint32_t sharedUnitOf(PieceRef piece, const LinkGraph &link) {
  while (!piece->isOutOfClass && piece.unit->ownerOf(*piece))
    piece.index = piece->parent;
  return piece->isLocal() ? LinkGraph::noUnit : link.hostUnits[piece->slot];
}

/// The declaration in its class of a function that has code, if it has one.
PieceRef methodOf(UnitGraph &unit, const Piece &function) {
  Die die = unit.input->dieAt(function.offset);
  if (die.tag() != DW_TAG_subprogram || !die.has(HasLowPc | HasRanges))
    return {};
  PieceRef piece;
  for (uint16_t attribute : {DW_AT_abstract_origin, DW_AT_specification})
    if (Value next = die.find(attribute, ValueKind::Reference)) {
      piece = unit.pieceAt(die.unit->target(next));
      die = piece ? piece.unit->input->dieAt(piece->offset) : die;
    }
  return piece && piece->kind == PieceKind::Method ? piece : PieceRef();
}

/// Whether a debugger finds these classes by their names: the piece, and those around it.
bool mayBeDeclared(PieceRef piece) {
  for (; piece.index != 0; piece.index = piece->parent)
    if (piece->kind == PieceKind::Class &&
        (piece->needsDefinition || piece->isPinned || piece->traits.hasSimpleName))
      return false;
  return true;
}

/// An instance of a member template, and the types that its class's shared unit lacks for it.
struct CallableInstance {
  uint64_t hash = 0;
  llvm::SmallVector<PieceRef> pieces;
};

/// Nothing if one of those types can be neither copied nor declared, as a lambda's cannot.
std::optional<CallableInstance> describeInstance(PieceRef method, uint32_t host, DieHasher &hasher,
                                                 const LinkGraph &link) {
  constexpr size_t mostPieces = 64;
  CallableInstance instance{.pieces = {method}};
  for (size_t next = 0; next < instance.pieces.size(); ++next) {
    PieceRef piece = instance.pieces[next];
    if (piece->kind == PieceKind::Class)
      continue;
    hasher.clear();
    InputOffset end = hasher.addDies(*piece.unit->input, piece->offset, /*descends=*/true);
    if (next == 0)
      instance.hash = hasher.key().low;
    for (InputOffset target : hasher.references) {
      if (piece->offset <= target && target < end)
        continue;
      PieceRef type = piece.unit->pieceAt(target);
      if (!type || type->isLocal() || instance.pieces.size() == mostPieces)
        return std::nullopt;
      type = behindTypedefs(type);
      if (sharedUnitOf(type, link) == host ||
          llvm::any_of(instance.pieces, [&](PieceRef known) { return &*known == &*type; }))
        continue;
      if (!mayMove(*type.unit, *type) || !mayBeDeclared(type))
        return std::nullopt;
      instance.pieces.push_back(type);
    }
    if (hasher.isUnitLocal)
      return std::nullopt;
  }
  return instance;
}

} // namespace

PieceRef behindTypedefs(PieceRef type) {
  for (int step = 0; type->traits.isAlias && step < mostSteps; ++step)
    forEachTarget(
        *type.unit, type->offset, [&](PieceRef next) { type = next; }, /*descends=*/false);
  return type;
}

void copyCallableInstances(const Workers &workers, LinkGraph &link) {
  auto ownerOf = [](PieceRef method) { return PieceRef{method.unit, method->parent}; };
  std::vector<std::vector<CallableInstance>> instances(link.units.size());
  FileHashes files;
  forEachUnitReleasing(workers, link.units, [&](UnitGraph &unit) {
    DieHasher hasher(files);
    try {
      for (const Piece &piece : unit.pieces)
        if (PieceRef method = piece.isLocal() ? methodOf(unit, piece) : PieceRef();
            method && method.unit->family == Family::Cxx &&
            isLeftOutOfMovedClass(*method.unit, method->offset))
          if (uint32_t host = sharedUnitOf(ownerOf(method), link); host != LinkGraph::noUnit)
            if (auto instance = describeInstance(method, host, hasher, link))
              instances[unit.number].push_back(std::move(*instance));
    } catch (const Error &) {
      return; // The damage is reported when the DIE is written.
    }
  });

  IntegerMap copies;
  auto copy = [&](uint64_t key, PieceRef piece, Slot owner, uint32_t host) {
    copies.findOrAdd(key, [&] {
      piece.unit->movedPieces.push_back({piece->offset, Slot(link.slotLimit), owner});
      link.hostUnits.add(host);
      return link.slotLimit++;
    });
  };
  for (const std::vector<CallableInstance> &ofUnit : instances)
    for (const auto &[hash, pieces] : ofUnit) {
      PieceRef owner = ownerOf(pieces[0]);
      uint32_t host = sharedUnitOf(owner, link);
      copy(mix(hash, owner->slot), pieces[0], owner->slot, host);
      for (PieceRef type : llvm::drop_begin(pieces))
        copy(uint64_t(host) << 32 | type->slot, type, noSlot, host);
    }
}

} // namespace dsymkit
