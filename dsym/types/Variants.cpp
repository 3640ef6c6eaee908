// Turns the pieces whose slots a mismatch affects into a graph, has its colours refined (see
// Colours.h), and gives each new colour a slot of its own. The types of one name then have one slot
// for each variant.
//
// Each affected piece is a node, with an edge to its class and one for each of its references.
//
// Two copies of a class may spell one member's type differently, and still be the same:
//
//     x.cpp: struct Box { Item *p; };       Box -> pointer -> Item
//     y.cpp: struct Box { ItemPtr p; };     Box -> typedef -> pointer -> Item
//
// The edges of a class therefore skip to the end of each such chain: to the next piece that is
// keyed by name, or that has several references, such as a function type. The latter gets a second
// node, a fork, whose edges skip in the same way. Nothing is lost by skipping, as the claims have
// already shown that the shapes on the way are the same.
//
// Two clang modules may have one name, as two targets' Prefix.h do. A declaration of a module's
// type still means one definition, that of the module that its source imports. It shares that one's
// node.

#include "support/IntegerMap.h"
#include "types/Colours.h"
#include "types/Leaders.h"
#include "types/Passes.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

constexpr uint32_t noGraphNode = ~0U;

struct AffectedPiece {
  PieceIndex piece;
  /// From the unit's first node on. A fork's second node follows its first.
  uint32_t node;
  /// The node at the end of the chain that starts here.
  uint32_t chainEnd = unknown;

  static constexpr uint32_t unknown = noGraphNode - 1;
};

struct AffectedInUnit {
  List<AffectedPiece> all;
  /// By piece, its position in `all`.
  List<uint32_t> positions;
  /// By piece, the definitions that declarations stand for. Those are not in `all`.
  llvm::DenseMap<PieceIndex, PieceRef> imported;
  uint32_t firstNode = 0;
  uint32_t nodeCount = 0;
};

bool isFork(const UnitGraph &unit, PieceIndex piece) {
  KeyTraits traits = unit.pieces[piece].traits;
  return !traits.isKeyedByName && !traits.isAlias && unit.referencesOf(piece).size() > 1;
}

class Separator {
public:
  Separator(const Workers &workers, std::span<const Mismatch> mismatches, LinkGraph &link)
      : workers(workers), mismatches(mismatches), link(link), affectedOf(link.units.size()),
        edges(link.units.size()) {}

  void separate() {
    listModuleDefinitions();
    forEachUnit(workers, link, [&](UnitGraph &unit) { listAffected(unit); });
    numberNodesAndColours();
    forEachUnit(workers, link, [&](UnitGraph &unit) {
      for (const AffectedPiece &affected : affectedOf[unit.number].all)
        findChainEnd({&unit, affected.piece});
    });
    forEachUnit(workers, link, [&](UnitGraph &unit) { describeAffected(unit); });
    size_t colourCount = refineColours(nodes, edges, firstColours);
    edges.clear();
    findSplitSlots();
    forEachUnit(workers, link, [&](UnitGraph &unit) { giveNewSlots(unit); });
    for (auto [unit, ofUnit] : llvm::zip(link.units, affectedOf))
      for (auto [index, definition] : ofUnit.imported) {
        Piece &declaration = unit->pieces[index];
        declaration.slot = definition->slot;
        declaration.canonicalHash = definition->canonicalHash;
      }
    link.slotLimit += colourCount - firstColours;
    keepOneVariantInEachClass();
  }

private:
  /// Null if the piece is not affected. Leads `piece` on from a declaration to what it imports.
  AffectedPiece *affectedAt(PieceRef &piece) {
    assert(piece && !piece->isLocal() && "a key or claim took this reference as shared");
    if (mismatches[piece->slot] == Mismatch::None)
      return nullptr;
    piece = affectedOf[piece.unit->number].imported.lookup_or(piece.index, piece);
    AffectedInUnit &ofUnit = affectedOf[piece.unit->number];
    return &ofUnit.all[ofUnit.positions[piece.index]];
  }
  uint32_t nodeOf(PieceRef piece) {
    const AffectedPiece *affected = affectedAt(piece);
    return affected ? affectedOf[piece.unit->number].firstNode + affected->node : noGraphNode;
  }

  void listModuleDefinitions();
  PieceRef importedBy(const UnitGraph &unit, const Piece &piece) const;
  void listAffected(const UnitGraph &unit);
  void numberNodesAndColours();
  void findChainEnd(PieceRef first);
  void describeAffected(UnitGraph &unit);
  void describeMismatch(UnitGraph &unit, const Claim &claim);
  void findSplitSlots();
  void giveNewSlots(UnitGraph &unit);
  void keepOneVariantInEachClass();

  const Workers &workers;
  std::span<const Mismatch> mismatches;
  LinkGraph &link;
  llvm::DenseMap<std::pair<const Source *, Slot>, PieceRef> moduleDefinitions;
  std::vector<AffectedInUnit> affectedOf;
  std::vector<ColouredNode> nodes;
  std::vector<List<ColouredEdge>> edges;
  /// By slot.
  std::vector<Colour> colours;
  std::vector<std::atomic<bool>> isSplit;
  IntegerMap forkColours;
  Colour firstColours = 0;

  /// A member of a class, whose old slot has split.
  struct SplitMember {
    PieceIndex piece;
    Slot oldSlot;
  };
  std::vector<List<SplitMember>> splitMembers{link.units.size()};
};

void Separator::listModuleDefinitions() {
  for (UnitGraph *unit : link.units)
    if (unit->source->isModule)
      for (const Claim &claim : unit->claims)
        if (const Piece &piece = unit->pieces[claim.piece];
            !piece.traits.isDeclaration && !piece.traits.isStaticMember &&
            mismatches[piece.slot] != Mismatch::None) {
          auto [known, isNew] =
              moduleDefinitions.try_emplace({unit->source, piece.slot}, unit, claim.piece);
          if (!isNew)
            known->second = {}; // The module itself has several.
        }
}

PieceRef Separator::importedBy(const UnitGraph &unit, const Piece &piece) const {
  if (!piece.traits.isDeclaration || !piece.traits.isInModule || moduleDefinitions.empty())
    return {};
  const Piece *module = &piece;
  while (module->parent != 0)
    module = &unit.pieces[module->parent];
  StringRef name = unit.input->dieAt(module->offset).text(DW_AT_name);
  return moduleDefinitions.lookup({unit.source->modules.lookup(name), piece.slot});
}

void Separator::listAffected(const UnitGraph &unit) {
  AffectedInUnit &ofUnit = affectedOf[unit.number];
  for (auto [index, piece] : llvm::enumerate(unit.pieces)) {
    if (piece.isLocal() || mismatches[piece.slot] == Mismatch::None)
      continue;
    if (PieceRef definition = importedBy(unit, piece)) {
      ofUnit.imported[index] = definition;
      continue;
    }
    if (ofUnit.all.empty())
      ofUnit.positions.resetTo(unit.pieces.size());
    ofUnit.positions[index] = ofUnit.all.size();
    ofUnit.all.add({PieceIndex(index), ofUnit.nodeCount});
    ofUnit.nodeCount += isFork(unit, index) ? 2 : 1;
  }
}

void Separator::numberNodesAndColours() {
  colours.resize(mismatches.size());
  for (auto [colour, mismatch] : llvm::zip(colours, mismatches))
    if (mismatch != Mismatch::None)
      colour = firstColours++;
  uint32_t nodeCount = 0;
  for (auto [unit, ofUnit] : llvm::zip(link.units, affectedOf)) {
    ofUnit.firstNode = std::exchange(nodeCount, nodeCount + ofUnit.nodeCount);
    for (const AffectedPiece &affected : ofUnit.all)
      if (isFork(*unit, affected.piece))
        forkColours.findOrAdd(unit->pieces[affected.piece].canonicalHash,
                              [&] { return firstColours++; });
  }
  nodes.resize(nodeCount);
}

/// Sets the end of every affected piece on the way, so that no chain is followed twice. A chain may
/// cross into another unit, whose task would set the same end.
void Separator::findChainEnd(PieceRef first) {
  llvm::SmallVector<AffectedPiece *, 8> chain;
  uint32_t end = noGraphNode;
  for (PieceRef piece = first; AffectedPiece *affected = affectedAt(piece);) {
    if (uint32_t known = __atomic_load_n(&affected->chainEnd, __ATOMIC_RELAXED);
        known != AffectedPiece::unknown) {
      end = known;
      break;
    }
    chain.push_back(affected);
    if (piece->traits.isKeyedByName || isFork(*piece.unit, piece.index)) {
      end = piece->traits.isKeyedByName ? nodeOf(piece) : nodeOf(piece) + 1; // the fork
      break;
    }
    std::span<const InputOffset> references = piece.unit->referencesOf(piece.index);
    if (references.empty())
      break;
    piece = piece.unit->pieceAt(references.front());
  }
  for (AffectedPiece *affected : chain)
    __atomic_store_n(&affected->chainEnd, end, __ATOMIC_RELAXED);
}

void Separator::describeAffected(UnitGraph &unit) {
  auto addEdge = [&](uint32_t from, uint32_t to, size_t position, bool isInName) {
    if (to != noGraphNode)
      edges[unit.number].add({from, to, uint32_t(position), isInName});
  };
  const Claim *claim = unit.claims.begin();
  for (const AffectedPiece &affected : affectedOf[unit.number].all) {
    const Piece &piece = unit.pieces[affected.piece];
    uint32_t node = nodeOf({&unit, affected.piece});
    bool isNamed = piece.traits.isKeyedByName;
    bool forks = isFork(unit, affected.piece);
    nodes[node].colour = colours[piece.slot];
    nodes[node].isDeclaration = piece.traits.isDeclaration;
    if (forks)
      nodes[node + 1].colour = forkColours.find(piece.canonicalHash);
    while (isNamed && claim->piece != affected.piece)
      ++claim;
    if (mismatches[piece.slot] == Mismatch::Own)
      describeMismatch(unit, *claim);

    if (unit.ownerOf(piece))
      addEdge(node, nodeOf({&unit, piece.parent}), 0, /*isInName=*/true);
    // Every definition of a class has its static members, though not always in one order. So the
    // position of this edge comes from the slot, counted down from the highest.
    if (piece.traits.isStaticMember && !unit.ownerOf(piece)->traits.isDeclaration)
      addEdge(nodeOf({&unit, piece.parent}), node, ~piece.slot & INT32_MAX, /*isInName=*/false);
    for (auto [position, offset] : llvm::enumerate(unit.referencesOf(affected.piece))) {
      PieceRef target = unit.pieceAt(offset);
      const AffectedPiece *reached = affectedAt(target);
      if (!reached)
        continue;
      if (isNamed)
        addEdge(node, reached->chainEnd, position + 1, position < claim->referencesInName);
      else
        addEdge(node, nodeOf(target), position + 1, false);
      if (forks)
        addEdge(node + 1, reached->chainEnd, position + 1, false);
    }
  }
}

void Separator::describeMismatch(UnitGraph &unit, const Claim &claim) {
  auto addDifference = [&](PieceIndex index, uint64_t difference) {
    ColouredNode &node = nodes[nodeOf({&unit, index})];
    (unit.pieces[index].traits.isDeclaration ? node.nameDifference : node.contentsDifference) +=
        difference;
  };
  const Piece &piece = unit.pieces[claim.piece];
  uint64_t difference = mix(mix(claim.contents, claim.size), claim.type);
  addDifference(claim.piece, difference);
  // A class has one member of each name, so another type or value makes it another class.
  if (piece.traits.isStaticMember && !affectedOf[unit.number].imported.contains(piece.parent))
    addDifference(piece.parent, mix(difference, piece.slot));
}

void Separator::findSplitSlots() {
  isSplit = std::vector<std::atomic<bool>>(mismatches.size());
  forEachUnit(workers, link, [&](UnitGraph &unit) {
    for (const AffectedPiece &affected : affectedOf[unit.number].all)
      if (nodes[nodeOf({&unit, affected.piece})].colour >= firstColours)
        isSplit[unit.pieces[affected.piece].slot].store(true, std::memory_order_relaxed);
  });
}

void Separator::giveNewSlots(UnitGraph &unit) {
  const AffectedInUnit &ofUnit = affectedOf[unit.number];
  for (const AffectedPiece &affected : ofUnit.all) {
    Piece &piece = unit.pieces[affected.piece];
    // Methods whose parameters have different variants of a type must differ too.
    if (affected.chainEnd != noGraphNode && nodes[affected.chainEnd].colour >= firstColours)
      piece.canonicalHash += mix(0, nodes[affected.chainEnd].colour);
    if (!isSplit[piece.slot].load(std::memory_order_relaxed))
      continue;
    piece.needsDefinition = true;
    if (unit.ownerOf(piece) && !piece.traits.isUnnamed)
      splitMembers[unit.number].add({affected.piece, piece.slot});
    if (Colour colour = nodes[ofUnit.firstNode + affected.node].colour; colour >= firstColours)
      piece.slot = link.slotLimit + (colour - firstColours);
  }
}

/// A debugger would find two nested types of one name ambiguous. The best joins the class, and the
/// others are written apart from it.
void Separator::keepOneVariantInEachClass() {
  IntegerMap positions;
  std::vector<std::pair<uint64_t, Slot>> best;
  auto forEachMember = [&](auto visit) {
    for (auto [unit, members] : llvm::zip(link.units, splitMembers))
      for (auto [index, oldSlot] : members) {
        Piece &piece = unit->pieces[index];
        uint64_t name = uint64_t(unit->ownerOf(piece)->slot) << 32 | oldSlot;
        uint32_t position = positions.findOrAdd(name, [&] {
          best.emplace_back(Resolution::noPriority, noSlot);
          return best.size() - 1;
        });
        visit(piece, priorityOf(*unit, index), best[position]);
      }
  };
  forEachMember([](const Piece &piece, uint64_t priority, auto &leader) {
    leader = std::min(leader, std::pair(priority, piece.slot));
  });
  forEachMember([](Piece &piece, uint64_t, const auto &leader) {
    piece.isOutOfClass |= piece.slot != leader.second;
  });
}

} // namespace

void separateVariants(const Workers &workers, std::span<const Mismatch> mismatches,
                      LinkGraph &link) {
  llvm::TimeTraceScope trace("Separate variants");
  if (!mismatches.empty())
    Separator(workers, mismatches, link).separate();
  for (UnitGraph *unit : link.units)
    unit->references = {};
}

} // namespace dsymkit
