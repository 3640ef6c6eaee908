#include "select/Elect.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// A member of a defined class beats one of a declared class, so that it stays with its class.
uint64_t bidOf(const Piece &piece, uint64_t object, PieceIndex index) {
  uint64_t rank = piece.isDeclaration * 2 + piece.isUnderDeclaration;
  return rank << 62 | object << 32 | index;
}

class Keeper {
public:
  explicit Keeper(PieceGraph &graph) : graph(graph), pieces(graph.pieces) {}

  void keep(PieceIndex piece) {
    if (std::exchange(pieces[piece].fate, Fate::Written) != Fate::Written)
      pending.push_back(piece);
  }

  void keepWhatTheyNeed() {
    while (!pending.empty()) {
      PieceIndex piece = pending.pop_back_val();
      if (pieces[piece].kind == PieceKind::Class)
        graph.forEachChild(piece, [&](PieceIndex child) { keep(child); });
      for (Edge edge : graph.edgesOf(piece))
        if (edge.needsThisCopy || pieces[edge.target].isLocal())
          keep(edge.target);
      enclose(piece);
    }
  }

private:
  void enclose(PieceIndex child) {
    for (PieceIndex index; (index = pieces[child].parent) != noPiece; child = index) {
      Piece &parent = pieces[index];
      parent.hasOutputChildren = true;
      if (parent.isLocal() || parent.needsDefinition || pieces[child].kind == PieceKind::Field)
        return keep(index);
      if (parent.fate != Fate::Dropped)
        return;
      parent.fate = Fate::Declared;
      if (parent.hasSimpleName)
        graph.forEachChild(index, [&](PieceIndex member) {
          if (pieces[member].kind == PieceKind::TemplateParameter)
            keep(member);
        });
    }
  }

  const PieceGraph &graph;
  std::vector<Piece> &pieces;
  llvm::SmallVector<PieceIndex, 0> pending;
};

} // namespace

void electPieces(const Workers &workers, LinkObjects &objects, size_t slotLimit) {
  llvm::TimeTraceScope trace("Elect");
  Election election(slotLimit);
  workers.forEach(objects.size(), [&](size_t object) {
    for (auto [index, piece] : llvm::enumerate(objects[object].graph.pieces))
      if (!piece.isLocal())
        election.bid(piece.slot, bidOf(piece, object, index));
  });
  workers.forEach(objects.size(), [&](size_t object) {
    PieceGraph &graph = objects[object].graph;
    Keeper keeper(graph);
    for (auto [index, piece] : llvm::enumerate(graph.pieces)) {

      piece.isWinner =
          !piece.isLocal() && election.winner(piece.slot) == bidOf(piece, object, index);
      if (piece.isWinner || (piece.isRoot && piece.isLocal() && !piece.isLayout()))
        keeper.keep(index);
    }
    keeper.keepWhatTheyNeed();
    graph.edges = std::vector<Edge>();
    graph.definitions = std::vector<Definition>();
  });
}

} // namespace dsymkit
