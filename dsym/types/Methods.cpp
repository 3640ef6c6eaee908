// Declarations of member functions are most of C++ debug info, and their mangled names most of its
// strings, so they get no key along with the types. Nearly all follow their class: written if it
// is the leader, and otherwise dropped.
//
// A method of any other copy needs a key only if something refers to it, or if its class claims
// other callable methods than the leader does. Then it looks for its equal in the leader. If the
// leader has no method of its signature, the first such method moves into the leader. If the
// leader has one that differs, say in a variant of a parameter's type, the method stays local.
//
// A field that a using-declaration names finds its equal in the same way.

#include "dwarf/DieNames.h"
#include "types/Claims.h"
#include "types/Leaders.h"
#include "types/Passes.h"
#include "types/SharedUnits.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

struct KeyedMethod {
  /// All that its signature leaves out.
  uint64_t details;
  InputOffset offset;
  /// Its own piece, if it is one, and that of its class.
  PieceIndex piece;
  PieceIndex owner;
  /// Its signature's.
  Slot slot = noSlot;
  /// It is virtual or a field, so every definition of its class has it.
  bool isInLayout = false;
  /// As in a Piece.
  bool isOutOfClass = false;
};

/// Keys the methods of one unit.
class MethodKeyer {
public:
  MethodKeyer(UnitGraph &unit, bool separatesInstances, List<KeyedMethod> &methods)
      : unit(unit), separatesInstances(separatesInstances), methods(methods) {}

  void addReferenced(PieceIndex owner) {
    for (PieceIndex child = owner + 1; child < unit.pieces[owner].end;
         child = unit.pieces[child].end)
      if (unit.pieces[child].kind == PieceKind::Method)
        add(unit.pieces[child].offset, child, owner);
  }

  /// Of a class that is no leader, only those that are referenced or callable.
  void addAll(PieceIndex owner, bool withFields) {
    unit.forEachOwnChild(owner, [&](InputOffset offset, PieceIndex piece) {
      Die die = unit.input->dieAt(offset);
      bool isWanted = die.tag() == DW_TAG_subprogram &&
                      (piece != noPiece || isCallableByName(die) ||
                       (unit.pieces[owner].isLeader && !isOutOfClass(offset)));
      isWanted |= withFields && die.tag() == DW_TAG_member;
      return isWanted ? add(offset, piece, owner) : unit.input->endOfSubtree(offset);
    });
  }

  void finish(KeyTable &slots) {
    for (auto [method, slot] : llvm::zip(methods, slots.intern({keys.begin(), keys.end()})))
      method.slot = slot;
  }

private:
  bool isOutOfClass(InputOffset method) const {
    return separatesInstances && isLeftOutOfMovedClass(unit, method);
  }

  /// Returns where the method ends.
  InputOffset add(InputOffset offset, PieceIndex piece, PieceIndex owner) try {
    const Unit &input = *unit.input;
    Die die = input.dieAt(offset);
    bool isApart = isOutOfClass(offset);
    // No other unit needs it, and this one has its own copy.
    if (isApart && unit.pieces[piece].isPinned && unit.exports.empty())
      return input.endOfSubtree(offset);
    hasher.clear();
    InputOffset end = hasher.addDies(input, offset, /*descends=*/true,
                                     DieHasher::Name | DieHasher::LinkageName | DieHasher::File);
    if (hasher.isUnitLocal)
      return end;
    for (InputOffset target : hasher.references) {
      if (offset <= target && target < end && hasher.addIfInternal(target))
        continue;
      if (PieceRef type = unit.pieceAt(target);
          type && type->kind != PieceKind::Method && !type->isLocal())
        hasher.bytes.u64(type->canonicalHash);
      else
        hasher.addIdentity(input, target);
    }
    uint64_t details = hasher.key().low;

    // Only methods that a debugger could confuse must have one declaration for each signature.
    DieNames names = namesOf(*unit.source->info, die);
    bool isOverloadable = unit.family == Family::Cxx && !names.linkageName;
    hasher.clear();
    hasher.bytes.u32(unit.pieces[owner].slot);
    hasher.bytes.u8(isApart);
    hasher.bytes.u64(isOverloadable || !isCallableByName(die) ? details : 0);
    hasher.bytes.string((names.linkageName ? names.linkageName : names.name).text());
    keys.add(hasher.key());
    bool isInLayout = die.tag() == DW_TAG_member || isVirtualInEveryCopy(*die.abbreviation);
    methods.add({details, offset, piece, owner, noSlot, isInLayout, isApart});
    return end;
  } catch (const Error &) {
    // It stays local, and the damage is reported if it is ever written.
    return unit.input->endOfSubtree(offset);
  }

  UnitGraph &unit;
  bool separatesInstances;
  List<KeyedMethod> &methods;
  FileHashes unusedFiles;
  DieHasher hasher{unusedFiles};
  List<Key> keys;
};

class Merger {
public:
  Merger(const Workers &workers, bool makesSharedUnits, LinkGraph &link)
      : workers(workers), makesSharedUnits(makesSharedUnits), link(link), keyed(link.units.size()),
        isVisited(link.slotLimit), hasImportedField(link.slotLimit) {}

  void merge() {
    findVisitedClasses();
    if (llvm::none_of(isVisited, [](const std::atomic<bool> &flag) { return flag.load(); }))
      return;
    KeyTable slots;
    forEachUnitReleasing(workers, link.units, [&](UnitGraph &unit) { keyMethods(unit, slots); });
    slots.forgetKeys();
    Resolution resolution(slots.slotLimit());
    forEachUnit(workers, link, [&](const UnitGraph &unit) {
      for (auto [number, method] : llvm::enumerate(keyed[unit.number]))
        resolution.offer(method.slot, priorityOf(unit, number));
    });
    forEachUnit(workers, link, [&](UnitGraph &unit) { applyResults(unit, resolution); });
    link.slotLimit += slots.slotLimit();
  }

private:
  bool hasOtherMethods(const Piece &owner, const Claim &claim) const {
    return claim.methods != Claim::nothing && claim.methods != leadersMethods[owner.slot];
  }

  /// Copies with one list of methods bring the same ones, so only the first of them is asked.
  std::vector<List<PieceIndex>> findCopiesWithOtherMethods() const {
    std::vector<List<Claim>> others(link.units.size());
    forEachUnit(workers, link, [&](const UnitGraph &unit) {
      for (const Claim &claim : unit.claims)
        if (hasOtherMethods(unit.pieces[claim.piece], claim))
          others[unit.number].add(claim);
    });
    std::vector<List<PieceIndex>> firsts(link.units.size());
    llvm::DenseSet<std::pair<Slot, uint64_t>> seen;
    for (auto [unit, claims, first] : llvm::zip(link.units, others, firsts))
      for (const Claim &claim : claims)
        if (seen.insert({unit->pieces[claim.piece].slot, claim.methods}).second)
          first.add(claim.piece);
    return firsts;
  }

  uint64_t priorityOf(const UnitGraph &unit, size_t number) const {
    const KeyedMethod &method = keyed[unit.number][number];
    uint64_t rank = unit.pieces[method.owner].isLeader ? 0 : method.piece != noPiece ? 1 : 2;
    return makePriority(rank, unit, number);
  }

  void findVisitedClasses() {
    leadersMethods.resetTo(link.slotLimit);
    isDefined.resetTo(link.slotLimit);
    forEachUnit(workers, link, [&](const UnitGraph &unit) {
      for (const Claim &claim : unit.claims)
        if (const Piece &piece = unit.pieces[claim.piece]; piece.isLeader) {
          leadersMethods[piece.slot] = claim.methods;
          isDefined[piece.slot] = !piece.traits.isDeclaration;
        }
    });
    copiesWithOtherMethods = findCopiesWithOtherMethods();
    forEachUnit(workers, link, [&](UnitGraph &unit) {
      auto visit = [&](Slot slot) { isVisited[slot].store(true, std::memory_order_relaxed); };
      for (PieceIndex owner : copiesWithOtherMethods[unit.number])
        visit(unit.pieces[owner].slot);
      for (const Piece &piece : unit.pieces)
        if (piece.kind == PieceKind::Method) {
          const Piece &owner = *unit.ownerOf(piece);
          if (makesSharedUnits || !owner.isLeader || !owner.isHost)
            visit(owner.slot);
          if (piece.isImportedField)
            hasImportedField[owner.slot].store(true, std::memory_order_relaxed);
        }
    });
  }

  void keyMethods(UnitGraph &unit, KeyTable &slots) {
    MethodKeyer keyer(unit, makesSharedUnits && unit.family != Family::Swift, keyed[unit.number]);
    for (const Claim &claim : unit.claims) {
      const Piece &owner = unit.pieces[claim.piece];
      if (owner.kind != PieceKind::Class || !isVisited[owner.slot].load(std::memory_order_relaxed))
        continue;
      if (owner.isLeader || llvm::binary_search(copiesWithOtherMethods[unit.number], claim.piece))
        keyer.addAll(claim.piece, hasImportedField[owner.slot].load(std::memory_order_relaxed));
      else
        keyer.addReferenced(claim.piece);
    }
    keyer.finish(slots);
  }

  void applyResults(UnitGraph &unit, const Resolution &resolution) const {
    for (auto [number, method] : llvm::enumerate(keyed[unit.number])) {
      uint64_t leader = resolution.leader(method.slot);
      Slot slot = link.slotLimit + method.slot;
      const KeyedMethod &best = keyed[unitNumberIn(leader)][indexIn(leader)];
      // A declaration must not add a virtual method to a definition that lacks it.
      if (const Piece &owner = link.units[unitNumberIn(leader)]->pieces[best.owner];
          best.isInLayout && !owner.isLeader && isDefined[owner.slot])
        continue;
      if (method.piece != noPiece && method.details == best.details) {
        Piece &piece = unit.pieces[method.piece];
        piece.slot = slot;
        piece.isOutOfClass = method.isOutOfClass;
        piece.isLeader = piece.isHost = method.isOutOfClass && &best == &method;
      }
      if (&best != &method || method.isOutOfClass)
        continue;
      if (const Piece &owner = unit.pieces[method.owner]; owner.isLeader)
        unit.leadingMethods.push_back({method.offset, slot, method.owner});
      else
        unit.movedPieces.push_back({method.offset, slot, owner.slot});
    }
    llvm::sort(unit.leadingMethods, [](auto &a, auto &b) { return a.offset < b.offset; });
  }

  const Workers &workers;
  bool makesSharedUnits;
  LinkGraph &link;
  std::vector<List<KeyedMethod>> keyed;
  /// By unit, in order.
  std::vector<List<PieceIndex>> copiesWithOtherMethods;
  // These are by the slot of a class.
  List<uint64_t> leadersMethods;
  List<bool> isDefined;
  /// A method that is not written in place will look for its equal in the class.
  std::vector<std::atomic<bool>> isVisited;
  std::vector<std::atomic<bool>> hasImportedField;
};

} // namespace

void mergeMethods(const Workers &workers, const InputOptions &options, LinkGraph &link) {
  llvm::TimeTraceScope trace("Merge methods");
  Merger(workers, options.makesSharedUnits, link).merge();
}

} // namespace dsymkit
