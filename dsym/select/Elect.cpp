#include "select/Elect.h"

#include "select/Methods.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// Lower is better. Members are ranked so that they stay with the definition of their class.
uint64_t rankOf(const Piece &piece, std::span<const Piece> pieces) {
  if (piece.kind == PieceKind::Method)
    return !pieces[piece.parent].isWinner;
  return piece.isDeclaration * 2 + piece.isUnderDeclaration;
}

class Keeper {
public:
  explicit Keeper(PieceGraph &graph) : graph(graph), pieces(graph.pieces) {}

  /// Keeps a piece, and everything of its own object that it needs.
  void keep(PieceIndex first) {
    add(first);
    while (!pending.empty()) {
      PieceIndex piece = pending.pop_back_val();
      if (pieces[piece].kind == PieceKind::Class)
        graph.forEachChild(piece, [&](PieceIndex child) { add(child); });
      for (Edge edge : graph.edgesOf(piece))
        if (edge.needsThisCopy || pieces[edge.target].isLocal())
          add(edge.target);
      enclose(piece);
    }
  }

private:
  void add(PieceIndex piece) {
    if (std::exchange(pieces[piece].fate, Fate::Written) != Fate::Written)
      pending.push_back(piece);
  }

  void enclose(PieceIndex child) {
    for (PieceIndex index; (index = pieces[child].parent) != noPiece; child = index) {
      Piece &parent = pieces[index];
      parent.hasOutputChildren = true;
      if (parent.isLocal() || parent.needsDefinition || pieces[child].kind == PieceKind::Field)
        return add(index);
      if (parent.fate != Fate::Dropped)
        return;
      parent.fate = Fate::Declared;
      if (parent.hasSimpleName)
        graph.forEachChild(index, [&](PieceIndex member) {
          if (pieces[member].kind == PieceKind::TemplateParameter)
            add(member);
        });
    }
  }

  const PieceGraph &graph;
  std::vector<Piece> &pieces;
  llvm::SmallVector<PieceIndex, 0> pending;
};

/// Finds the winners among methods, or among all other pieces.
void elect(const Workers &workers, LinkObjects &objects, size_t slotLimit, bool amongMethods) {
  auto forEachCandidate = [&](auto visit) {
    workers.forEach(objects.size(), [&](size_t object) {
      std::vector<Piece> &pieces = objects[object].graph.pieces;
      for (auto [index, piece] : llvm::enumerate(pieces))
        if (!piece.isLocal() && (piece.kind == PieceKind::Method) == amongMethods)
          visit(piece, rankOf(piece, pieces) << 62 | uint64_t(object) << 32 | index);
    });
  };
  Election election(slotLimit);
  forEachCandidate([&](Piece &piece, uint64_t bid) { election.bid(piece.slot, bid); });
  forEachCandidate(
      [&](Piece &piece, uint64_t bid) { piece.isWinner = election.winner(piece.slot) == bid; });
}

} // namespace

void electPieces(const Workers &workers, LinkObjects &objects, KeyTable &slots) {
  llvm::TimeTraceScope trace("Elect");
  elect(workers, objects, slots.slotLimit(), /*amongMethods=*/false);
  keyStrayMethods(workers, objects, slots);
  slots.forgetKeys();
  elect(workers, objects, slots.slotLimit(), /*amongMethods=*/true);

  workers.forEach(objects.size(), [&](size_t object) {
    PieceGraph &graph = objects[object].graph;
    Keeper keeper(graph);
    for (auto [index, piece] : llvm::enumerate(graph.pieces))
      if (piece.isWinner || (piece.isRoot && piece.isLocal() && !piece.isLayout()))
        keeper.keep(index);
    graph.edges = std::vector<Edge>();
    graph.definitions = std::vector<Definition>();
  });
}

} // namespace dsymkit
