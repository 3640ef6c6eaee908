#include "select/Cut.h"

namespace dsymkit {
namespace {

/// For each node, how many before it are kept.
llvm::SmallVector<PieceIndex, 0> renumber(std::span<const uint8_t> flags) {
  llvm::SmallVector<PieceIndex, 0> numbers;
  numbers.resize_for_overwrite(flags.size());
  PieceIndex count = 0;
  for (size_t node = 0; node < flags.size(); ++node)
    numbers[node] = std::exchange(count, count + (flags[node] & Marks::IsKept));
  return numbers;
}

} // namespace

PieceGraph cutOutLivePieces(const Outline &outline, const Marks &marks) {
  llvm::SmallVector<PieceIndex, 0> numbers = renumber(marks.flags);
  PieceGraph graph;
  graph.pieces.resize(numbers.back());
  graph.edges.resize(marks.liveEdgeCount + marks.expressionEdges.size());

  // Edges are copied in long stretches, which only a dead node or an expression's edge ends.
  uint32_t read = 0;
  uint32_t written = 0;
  auto copyEdgesBefore = [&](PieceIndex node) {
    for (uint32_t end = outline.nodes[node].firstReference; read < end; ++read)
      graph.edges[written++] = {numbers[marks.edges[read].target], marks.edges[read].needsThisCopy};
  };

  auto extra = marks.expressionEdges.begin();
  for (PieceIndex index = 0; index < outline.size();) {
    const Outline::Node &node = outline.nodes[index];
    uint8_t flags = marks.flags[index];
    if (!(flags & Marks::IsKept)) {
      copyEdgesBefore(index);
      index = node.end;
      read = outline.nodes[index].firstReference;
      continue;
    }
    Piece &piece = graph.pieces[numbers[index]];
    piece.offset = node.offset;
    piece.parent = node.parent == noPiece ? noPiece : numbers[node.parent];
    piece.end = numbers[node.end];
    piece.firstEdge = written + (node.firstReference - read);
    piece.kind = node.kind;
    piece.isRoot = flags & Marks::IsRoot;
    piece.isReferenced = flags & Marks::IsReferenced;
    for (; extra != marks.expressionEdges.end() && extra->from == index; ++extra) {
      copyEdgesBefore(index + 1);
      graph.edges[written++] = {numbers[extra->to], true};
    }
    ++index;
  }
  copyEdgesBefore(outline.size());
  return graph;
}

} // namespace dsymkit
