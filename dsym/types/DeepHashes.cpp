#include "types/DeepHashes.h"

#include "support/IntegerMap.h"
#include "types/Colours.h"

namespace dsymkit {
namespace {

uint64_t bitsOf(KeyTraits traits) {
  uint64_t bits = 0;
  for (bool bit : {traits.isKeyedByName, traits.isDeclaration, traits.isSizedDeclaration,
                   traits.isStaticMember, traits.isAlias, traits.isUnnamed, traits.hasSimpleName,
                   traits.isInModule, traits.isIncomplete})
    bits = bits << 1 | bit;
  return bits;
}

/// Finds the cycles by Tarjan's search for strongly connected components, which ends each component
/// after all that it reaches.
class DeepHasher {
public:
  explicit DeepHasher(UnitGraph &unit) : unit(unit) {
    hashShallowly();
    listTargets();
    lowest.assign(unit.pieces.size(), unseen);
  }

  List<uint64_t> hashAll() && {
    for (PieceIndex piece = 0; piece < unit.pieces.size(); ++piece)
      if (lowest[piece] == unseen)
        searchFrom(piece);
    return std::move(hashes);
  }

private:
  static constexpr uint32_t unseen = ~0U;
  static constexpr uint32_t finished = unseen - 1;

  struct Visit {
    PieceIndex piece;
    /// Its place in `unfinished`.
    uint32_t place;
    uint32_t nextTarget;
  };

  void hashShallowly() {
    for (const Piece &piece : unit.pieces)
      hashes.add(mix(piece.canonicalHash,
                     uint64_t(piece.slot) << 32 | bitsOf(piece.traits) << 8 | uint8_t(piece.kind)));
    for (const Claim &claim : unit.claims) {
      uint64_t &hash = hashes[claim.piece];
      hash = mix(mix(hash + claim.contents, claim.type + std::rotl(claim.signatures, 1)),
                 claim.methods + (uint64_t(claim.size) << 32 | claim.referencesInName));
    }
    for (const NamedAlias &alias : unit.aliases)
      hashes[alias.piece] = mix(hashes[alias.piece], alias.name + alias.isDefinition);
  }

  void listTargets() {
    for (auto [index, piece] : llvm::enumerate(unit.pieces)) {
      firstTargets.add(targets.size());
      if (piece.isLocal())
        continue;
      for (InputOffset target : unit.referencesOf(index))
        targets.add(unit.pieceAt(target).index);
      if (unit.ownerOf(piece))
        targets.add(piece.parent);
      for (PieceIndex child = index + 1; child < piece.end; child = unit.pieces[child].end)
        if (unit.pieces[child].traits.isStaticMember)
          targets.add(child);
    }
    firstTargets.add(targets.size());
  }

  void enter(PieceIndex piece) {
    path.add({piece, lowest[piece] = unfinished.size(), firstTargets[piece]});
    unfinished.add(piece);
  }

  void searchFrom(PieceIndex first) {
    for (enter(first); !path.empty();) {
      Visit &visit = path.back();
      if (visit.nextTarget == firstTargets[visit.piece + 1]) {
        if (lowest[visit.piece] == visit.place)
          finishComponent(visit.place);
        path.takeLast();
      } else if (PieceIndex target = targets[visit.nextTarget]; lowest[target] == unseen) {
        enter(target);
      } else {
        lowest[visit.piece] = std::min(lowest[visit.piece], lowest[target]);
        ++visit.nextTarget;
      }
    }
  }

  /// Until now, `hashes` has the members' shallow hashes, and the deep ones of their other targets.
  void finishComponent(uint32_t place) {
    std::span members(unfinished.begin() + place, unfinished.end());
    uint64_t sum = members.size() > 1 && hasLookalikes(members) ? uintptr_t(&unit) : 0;
    for (PieceIndex member : members) {
      uint64_t hash = hashes[member];
      for (uint32_t i = firstTargets[member]; i < firstTargets[member + 1]; ++i)
        hash = mix(hash, hashes[targets[i]]);
      sum += hash;
    }
    for (PieceIndex member : members) {
      hashes[member] = mix(hashes[member], sum);
      lowest[member] = finished;
    }
    unfinished.truncate(place);
  }

  /// Then a shallow hash does not say which member is meant, and the cycle must be like no other.
  bool hasLookalikes(std::span<const PieceIndex> members) {
    seen.reset(members.size());
    return llvm::any_of(members, [&](PieceIndex member) {
      return seen.findOrAdd(hashes[member], [&] { return member; }) != member;
    });
  }

  UnitGraph &unit;
  List<uint64_t> hashes;
  List<uint32_t> firstTargets;
  List<PieceIndex> targets;
  /// By piece, the lowest place in `unfinished` that it is known to reach.
  List<uint32_t> lowest;
  List<PieceIndex> unfinished;
  List<Visit> path;
  IntegerMap seen;
};

} // namespace

List<uint64_t> deepHashesOf(UnitGraph &unit) { return DeepHasher(unit).hashAll(); }

} // namespace dsymkit
