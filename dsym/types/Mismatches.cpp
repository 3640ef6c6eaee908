// A name has a mismatch if two of its pieces claim different things. Most links of C++ have no
// mismatch, and then keys are exact. Otherwise only the slots that can reach one are affected.

#include "support/Groups.h"
#include "types/Colours.h"
#include "types/Leaders.h"
#include "types/Passes.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// The first claim of each kind that any thread brings. Which that is does not matter, as only
/// disagreement with it is used.
struct FirstClaims {
  std::atomic<uint64_t> contents, type;
  std::atomic<uint32_t> size;
};

template <typename Integer> bool agrees(std::atomic<Integer> &first, Integer claimed) {
  if (claimed == Claim::nothing)
    return true;
  Integer known = first.load(std::memory_order_relaxed);
  return (known == Claim::nothing && first.compare_exchange_strong(known, claimed)) ||
         known == claimed;
}

/// Copies of a class may have different methods, and the class then gets them all. But two that
/// have the same methods with different signatures are two types. For such a name, this makes the
/// methods part of the contents.
void separateBySignatures(const Workers &workers, const LinkGraph &link) {
  std::vector<std::atomic<uint64_t>> firsts(link.slotLimit);
  std::vector<std::atomic<bool>> differs(link.slotLimit);
  forEachUnit(workers, link, [&](const UnitGraph &unit) {
    for (const Claim &claim : unit.claims)
      if (Slot slot = unit.pieces[claim.piece].slot; !agrees(firsts[slot], claim.signatures))
        differs[slot].store(true, std::memory_order_relaxed);
  });

  struct Suspect {
    Slot slot;
    Claim *claim;
  };
  std::vector<List<Suspect>> suspects(link.units.size());
  forEachUnit(workers, link, [&](UnitGraph &unit) {
    for (Claim &claim : unit.claims)
      if (Slot slot = unit.pieces[claim.piece].slot;
          claim.contents != Claim::nothing && differs[slot].load(std::memory_order_relaxed))
        suspects[unit.number].add({slot, &claim});
  });
  llvm::DenseMap<std::pair<Slot, uint64_t>, uint64_t> known;
  llvm::DenseSet<Slot> separated;
  for (const List<Suspect> &ofUnit : suspects)
    for (auto [slot, claim] : ofUnit)
      if (claim->signatures != Claim::nothing &&
          known.try_emplace({slot, claim->methods}, claim->signatures).first->second !=
              claim->signatures)
        separated.insert(slot);
  for (const List<Suspect> &ofUnit : suspects)
    for (auto [slot, claim] : ofUnit)
      if (separated.contains(slot))
        claim->contents = mix(mix(claim->contents, claim->methods), claim->signatures);
}

std::vector<List<Slot>> findMismatches(const Workers &workers, const LinkGraph &link) {
  std::vector<FirstClaims> firsts(link.slotLimit);
  std::vector<List<Slot>> mismatches(link.units.size());
  forEachUnit(workers, link, [&](const UnitGraph &unit) {
    for (const Claim &claim : unit.claims) {
      Slot slot = unit.pieces[claim.piece].slot;
      FirstClaims &first = firsts[slot];
      if (!agrees(first.contents, claim.contents) || !agrees(first.size, claim.size) ||
          !agrees(first.type, claim.type))
        mismatches[unit.number].add(slot);
    }
  });
  return mismatches;
}

struct Dependency {
  Slot cause;
  Slot effect;
};

/// Copies without a mismatch lead to the same names, so one copy of each slot is enough.
Groups<Slot> findDependents(const Workers &workers, const LinkGraph &link) {
  Resolution resolution = resolveLeaders(workers, link);
  std::vector<List<Dependency>> dependencies(link.units.size());
  forEachUnit(workers, link, [&](UnitGraph &unit) {
    for (auto [index, piece] : llvm::enumerate(unit.pieces)) {
      if (piece.isLocal() || resolution.leader(piece.slot) != priorityOf(unit, index))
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

std::vector<Mismatch> findAffectedSlots(const Workers &workers, const LinkGraph &link) {
  llvm::TimeTraceScope trace("Find mismatches");
  separateBySignatures(workers, link);
  std::vector<List<Slot>> found = findMismatches(workers, link);
  if (llvm::all_of(found, std::mem_fn(&List<Slot>::empty)))
    return {};

  std::vector<Mismatch> mismatches(link.slotLimit);
  List<Slot> pending;
  for (const List<Slot> &ofUnit : found)
    for (Slot slot : ofUnit)
      if (std::exchange(mismatches[slot], Mismatch::Own) == Mismatch::None)
        pending.add(slot);
  Groups<Slot> dependents = findDependents(workers, link);
  while (!pending.empty())
    for (Slot slot : dependents[pending.takeLast()])
      if (mismatches[slot] == Mismatch::None) {
        mismatches[slot] = Mismatch::Reached;
        pending.add(slot);
      }
  return mismatches;
}

} // namespace dsymkit
