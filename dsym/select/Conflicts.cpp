#include "select/Conflicts.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// A set of an object's variants. When there are many, some share a bit.
using VariantSet = uint64_t;
constexpr unsigned variantBits = 63;
/// An object has two variants of one name, so the set of variants that a piece reaches no longer
/// says which reference leads to which. Such pieces are not shared at all.
constexpr VariantSet ambiguous = VariantSet(1) << variantBits;

/// A piece whose name is in conflict. A declaration is a variant too: it could mean any of them.
struct Variant {
  PieceIndex piece;
  bool isStaticMember;
  bool isFirst;
  Key contents;
};

/// For each piece, those that differ if it does.
class Dependents {
public:
  explicit Dependents(const PieceGraph &graph) : starts(graph.pieces.size() + 1) {
    forEachDependency(graph, [&](PieceIndex cause, PieceIndex) { ++starts[cause]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    pieces.resize_for_overwrite(starts.back());
    forEachDependency(graph,
                      [&](PieceIndex cause, PieceIndex piece) { pieces[--starts[cause]] = piece; });
  }

  std::span<const PieceIndex> of(PieceIndex cause) const {
    return {pieces.begin() + starts[cause], pieces.begin() + starts[cause + 1]};
  }

private:
  template <typename Visit> static void forEachDependency(const PieceGraph &graph, Visit visit) {
    for (PieceIndex index = 0; index < graph.pieces.size(); ++index) {
      const Piece &piece = graph.pieces[index];
      // What depends on a local piece is local, or unique, already.
      if (piece.isLocal() && !piece.isLayout())
        continue;
      for (Edge edge : graph.edgesOf(index))
        visit(edge.target, index);
      if (piece.isLayout())
        visit(index, piece.parent);
      else
        visit(piece.parent, index);
    }
  }

  std::vector<uint32_t> starts;
  llvm::SmallVector<PieceIndex, 0> pieces;
};

class Separator {
public:
  Separator(PieceGraph &graph, std::span<const Variant> variants) : graph(graph) {
    llvm::DenseMap<Slot, std::pair<Key, bool>> names; // the first contents, and whether all agree
    for (const Variant &variant : variants) {
      auto &name = names.try_emplace(slotOf(variant), variant.contents, true).first->second;
      name.second &= name.first == variant.contents;
    }
    reached.resize(graph.pieces.size());
    unsigned next = 0;
    for (const Variant &variant : variants) {
      if (variant.isFirst)
        continue;
      unsigned bit = next++ % variantBits;
      salts[bit] += hashOf(slotOf(variant), variant.contents).low;
      VariantSet set = names[slotOf(variant)].second ? VariantSet(1) << bit : ambiguous;
      reach(variant.isStaticMember ? graph.pieces[variant.piece].parent : variant.piece, set);
    }
  }

  void spread() {
    Dependents dependents(graph);
    while (!pending.empty()) {
      PieceIndex cause = pending.pop_back_val();
      for (PieceIndex piece : dependents.of(cause))
        reach(piece, reached[cause]);
    }
  }

  void giveNewSlots(KeyTable &slots) {
    std::vector<Piece *> changed;
    std::vector<Key> keys;
    for (auto [piece, set] : llvm::zip(graph.pieces, reached)) {
      if (!set || piece.isLocal())
        continue;
      piece.needsDefinition = true;
      if (set & ambiguous) {
        piece.slot = noSlot;
        continue;
      }
      uint64_t salt = 0;
      for (VariantSet rest = set; rest; rest &= rest - 1)
        salt += salts[std::countr_zero(rest)];
      changed.push_back(&piece);
      keys.push_back(hashOf(piece.slot, {salt, 0}));
    }
    for (auto [piece, slot] : llvm::zip(changed, slots.intern(keys)))
      piece->slot = slot;
  }

private:
  static Key hashOf(Slot slot, Key key) {
    const uint64_t words[] = {slot, key.low, key.high};
    return Key::of({reinterpret_cast<const uint8_t *>(words), sizeof words});
  }
  Slot slotOf(const Variant &variant) const { return graph.pieces[variant.piece].slot; }

  /// A piece's set only grows, so each is visited at most 64 times.
  void reach(PieceIndex piece, VariantSet set) {
    if (set & ~reached[piece]) {
      reached[piece] |= set;
      pending.push_back(piece);
    }
  }

  PieceGraph &graph;
  std::vector<VariantSet> reached;
  llvm::SmallVector<PieceIndex, 0> pending;
  std::array<uint64_t, variantBits> salts{};
};

/// The first definition of each name, and whether a later one differs from it.
class Names {
public:
  Names(const Workers &workers, const LinkObjects &objects, size_t slotLimit)
      : objects(objects), first(slotLimit), isInConflict(slotLimit) {
    workers.forEach(objects.size(), [&](size_t object) {
      const PieceGraph &graph = objects[object].graph;
      for (auto [number, definition] : llvm::enumerate(graph.definitions))
        first.bid(graph.pieces[definition.piece].slot, uint64_t(object) << 32 | number);
    });
    workers.forEach(objects.size(), [&](size_t object) {
      const PieceGraph &graph = objects[object].graph;
      for (const Definition &definition : graph.definitions)
        if (Slot slot = graph.pieces[definition.piece].slot;
            definition.contents != firstOf(slot).contents)
          hasConflicts = isInConflict[slot] = true;
    });
  }

  bool agree() const { return !hasConflicts; }

  std::vector<Variant> variantsIn(const PieceGraph &graph) const {
    std::vector<Variant> variants;
    for (auto [piece, isStaticMember, contents] : graph.definitions)
      if (Slot slot = graph.pieces[piece].slot; isInConflict[slot])
        variants.push_back({piece, isStaticMember, contents == firstOf(slot).contents, contents});
    for (auto [index, piece] : llvm::enumerate(graph.pieces))
      if (piece.isDeclaration && !piece.isLocal() && isInConflict[piece.slot])
        variants.push_back({PieceIndex(index), firstOf(piece.slot).isStaticMember, false, {}});
    return variants;
  }

private:
  const Definition &firstOf(Slot slot) const {
    uint64_t winner = first.winner(slot);
    return objects[winner >> 32].graph.definitions[uint32_t(winner)];
  }

  const LinkObjects &objects;
  Election first;
  std::vector<std::atomic<bool>> isInConflict;
  std::atomic<bool> hasConflicts = false;
};

} // namespace

void separateConflicts(const Workers &workers, LinkObjects &objects, KeyTable &slots) {
  llvm::TimeTraceScope trace("Separate conflicts");
  Names names(workers, objects, slots.slotLimit());
  if (names.agree())
    return;
  workers.forEach(objects.size(), [&](size_t object) {
    PieceGraph &graph = objects[object].graph;
    std::vector<Variant> variants = names.variantsIn(graph);
    for (const Variant &variant : variants) {
      Piece &piece = graph.pieces[variant.piece];
      (variant.isStaticMember ? graph.pieces[piece.parent] : piece).needsDefinition = true;
    }
    if (llvm::all_of(variants, [](const Variant &variant) { return variant.isFirst; }))
      return;
    Separator separator(graph, variants);
    separator.spread();
    separator.giveNewSlots(slots);
  });
}

} // namespace dsymkit
