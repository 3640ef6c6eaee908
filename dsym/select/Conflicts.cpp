#include "select/Conflicts.h"

#include "select/Elect.h"
#include "select/Sources.h"
#include "support/Groups.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// The first claim of each kind that any thread brings. Which that is does not matter, as only
/// disagreement with it is used.
struct FirstClaims {
  std::atomic<uint64_t> contents;
  std::atomic<uint32_t> size, type;
};

template <typename Integer> bool agrees(std::atomic<Integer> &first, Integer claimed) {
  if (claimed == Claim::nothing)
    return true;
  Integer known = first.load(std::memory_order_relaxed);
  return (known == Claim::nothing && first.compare_exchange_strong(known, claimed)) ||
         known == claimed;
}

std::vector<List<Slot>> findConflicts(const Workers &workers, const LinkGraph &link) {
  std::vector<FirstClaims> firsts(link.slotLimit);
  std::vector<List<Slot>> conflicts(link.units.size());
  forEachUnit(workers, link, [&](const UnitGraph &unit) {
    for (const Claim &claim : unit.claims) {
      Slot slot = unit.pieces[claim.piece].slot;
      FirstClaims &first = firsts[slot];
      if (!agrees(first.contents, claim.contents) || !agrees(first.size, claim.size) ||
          !agrees(first.type, claim.type))
        conflicts[unit.number].add(slot);
    }
  });
  return conflicts;
}

struct Dependency {
  Slot cause;
  Slot effect;
};

/// Copies without a conflict lead to the same names, so one copy of each slot is enough.
Groups<Slot> findDependents(const Workers &workers, const LinkGraph &link) {
  Election election = electBestCopies(workers, link);
  std::vector<List<Dependency>> dependencies(link.units.size());
  forEachUnit(workers, link, [&](UnitGraph &unit) {
    for (auto [index, piece] : llvm::enumerate(unit.pieces)) {
      if (piece.isLocal() || election.winner(piece.slot) != bidOf(unit, index))
        continue;
      for (InputOffset target : unit.referencesOf(index))
        dependencies[unit.number].add({unit.pieceAt(target)->slot, piece.slot});
      if (const Piece *owner = unit.ownerOf(piece))
        dependencies[unit.number].add({owner->slot, piece.slot});
      if (piece.traits.isStaticMember)
        dependencies[unit.number].add({piece.slot, unit.ownerOf(piece)->slot});
    }
  });
  return {link.slotLimit, [&](auto add) {
            for (const List<Dependency> &list : dependencies)
              for (auto [cause, effect] : list)
                add(cause, effect);
          }};
}

} // namespace

std::vector<Doubt> findDoubtfulSlots(const Workers &workers, const LinkGraph &link) {
  llvm::TimeTraceScope trace("Find conflicts");
  std::vector<List<Slot>> conflicts = findConflicts(workers, link);
  if (llvm::all_of(conflicts, std::mem_fn(&List<Slot>::empty)))
    return {};

  std::vector<Doubt> doubts(link.slotLimit);
  List<Slot> pending;
  for (const List<Slot> &ofUnit : conflicts)
    for (Slot slot : ofUnit)
      if (std::exchange(doubts[slot], Doubt::InConflict) == Doubt::None)
        pending.add(slot);
  Groups<Slot> dependents = findDependents(workers, link);
  while (!pending.empty())
    for (Slot slot : dependents[pending.takeLast()])
      if (doubts[slot] == Doubt::None) {
        doubts[slot] = Doubt::ReachesConflict;
        pending.add(slot);
      }
  return doubts;
}

} // namespace dsymkit
