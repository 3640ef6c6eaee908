#include "select/Cut.h"

namespace dsymkit {
namespace {

/// Whether nothing needs to tell a method from its neighbours.
bool mayJoinRun(const Outline &outline, const Marks &marks, PieceIndex index) {
  const Outline::Node &node = outline.nodes[index];
  return node.kind == PieceKind::Method && marks.flags[index] == Marks::IsKept &&
         node.firstExpressionHolder == outline.nodes[index + 1].firstExpressionHolder;
}

} // namespace

PieceGraph cutOutLivePieces(const Outline &outline, const Marks &marks, CutScratch &scratch) {
  auto &[numbers, pieces] = scratch;
  numbers.resize_for_overwrite(outline.nodes.size());
  pieces.clear();
  PieceGraph graph;
  graph.edges.reserve(marks.liveEdgeCount + marks.expressionEdges.size());

  // Edges are copied in long stretches, which only a dead node or an expression's edge ends.
  uint32_t copied = 0;
  auto copyEdgesBefore = [&](PieceIndex node) {
    uint32_t end = outline.nodes[node].firstReference;
    if (copied < end)
      graph.edges.insert(graph.edges.end(), marks.edges.begin() + copied,
                         marks.edges.begin() + end);
    copied = end;
  };

  auto extra = marks.expressionEdges.begin();
  PieceIndex classOfRun = noPiece;
  for (PieceIndex index = 0; index < outline.size();) {
    const Outline::Node &node = outline.nodes[index];
    uint8_t flags = marks.flags[index];
    numbers[index] = pieces.size();
    if (!(flags & Marks::IsKept)) {
      copyEdgesBefore(index);
      for (; index < outline.size() && !(marks.flags[index] & Marks::IsKept); ++index)
        numbers[index] = pieces.size();
      copied = outline.nodes[index].firstReference;
      continue;
    }
    bool mayJoin = mayJoinRun(outline, marks, index);
    if (mayJoin && node.parent == classOfRun && pieces.back().subtreeCount < UINT8_MAX) {
      ++pieces.back().subtreeCount;
      --numbers[index++];
      continue;
    }
    classOfRun = mayJoin ? node.parent : noPiece;

    Piece &piece = pieces.emplace_back();
    piece.offset = node.offset;
    piece.parent = node.parent == noPiece ? noPiece : numbers[node.parent];
    piece.end = node.end;
    piece.firstEdge = graph.edges.size() + (node.firstReference - copied);
    piece.kind = node.kind;
    piece.isRoot = flags & Marks::IsRoot;
    piece.isReferenced = flags & Marks::IsReferenced;
    for (; extra != marks.expressionEdges.end() && extra->from == index; ++extra) {
      copyEdgesBefore(index + 1);
      graph.edges.push_back({extra->to, true});
    }
    ++index;
  }
  copyEdgesBefore(outline.size());
  numbers.back() = pieces.size();

  for (auto [index, piece] : llvm::enumerate(pieces))
    piece.end = holdsPieces(piece.kind) ? numbers[piece.end] : index + 1;
  for (Edge &edge : graph.edges)
    edge.target = numbers[edge.target];
  graph.pieces.assign(pieces.begin(), pieces.end());
  return graph;
}

} // namespace dsymkit
