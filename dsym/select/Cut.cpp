#include "select/Cut.h"

#include "select/Claims.h"

namespace dsymkit {
namespace {

class Cutter {
public:
  Cutter(Outline &outline, FileHashes &files)
      : outline(outline), graph(*outline.graph), keyer(files), claims(files, keyer) {}

  void cut(KeyTable &slots) {
    for (NodeIndex node = 0, count = outline.size(); node < count;)
      node = isPiece(node) ? addPiece({&outline, node}) : node + 1;
    closeThrough(noNode);
    for (auto [piece, slot] : llvm::zip(sharedPieces, slots.intern({keys.begin(), keys.end()})))
      graph.pieces[piece].slot = slot;
    graph.pieces.shrinkToFit();
    graph.references.shrinkToFit();
    graph.claims.shrinkToFit();
    graph.indexPieces();
  }

private:
  struct OpenPiece {
    NodeIndex node;
    PieceIndex piece;
  };

  bool isPiece(NodeIndex node) const {
    if (!(outline.marks[node] & Outline::IsLive))
      return false;
    NodeKind kind = outline.nodes[node].kind;
    return isMethod(kind) ? outline.marks[node] & Outline::IsWanted : !isPartOfClass(kind);
  }

  /// Ends the pieces that are open below `parent`.
  void closeThrough(NodeIndex parent) {
    while (!open.empty() && open.back().node != parent)
      graph.pieces[open.takeLast().piece].end = graph.pieces.size();
  }

  /// Returns the next node that may be a piece.
  NodeIndex addPiece(NodeRef node) {
    constexpr NodeIndex prefetchDistance = 16;
    NodeIndex ahead = std::min(node.index + prefetchDistance, outline.size() - 1);
    __builtin_prefetch(&node.unit().sections->info.bytes[outline.nodes[ahead].offset.value]);

    closeThrough(node->parent);
    const NodeKeys *nodeKeys =
        node->kind == NodeKind::Scope || isMethod(node->kind) ? nullptr : keyer.keysOf(node);
    PieceIndex index = graph.pieces.size();
    Piece &piece = graph.pieces.add();
    piece.offset = node->offset;
    piece.parent = open.empty() ? noPiece : open.back().piece;
    piece.end = index + 1;
    if (const Outline::Node &next = outline.nodes[node->end]; next.parent == node->parent)
      piece.nextSibling = next.offset;
    piece.firstReference = graph.references.size();
    piece.kind = node->kind == NodeKind::Scope               ? PieceKind::Scope
                 : node->kind == NodeKind::Class && nodeKeys ? PieceKind::Class
                 : isMethod(node->kind)                      ? PieceKind::Method
                                                             : PieceKind::Subtree;
    // A local class is kept whole, so its members need not be pieces.
    NodeIndex next = piece.kind == PieceKind::Subtree ? node->end : node.index + 1;
    for (uint8_t mark : std::span(&outline.marks[node.index], &outline.marks[next])) {
      piece.isWanted |= bool(mark & Outline::IsWanted);
      piece.isPinned |= bool(mark & Outline::IsPinned);
    }
    if (next < node->end)
      open.add({node.index, index});
    if (nodeKeys)
      share(node, *nodeKeys, piece);
    return next;
  }

  void share(NodeRef node, const NodeKeys &nodeKeys, Piece &piece) {
    piece.traits = nodeKeys.traits;
    piece.canonicalHash = nodeKeys.canonical.low;
    piece.needsDefinition = piece.traits.isUnnamed || graph.family != Family::Cxx;
    keys.add(nodeKeys.spelled);
    sharedPieces.add(graph.pieces.size() - 1);
    if (piece.traits.isAlias)
      listIfResolvable(node, piece.traits);
    if (piece.traits.isUnnamed && piece.traits.isInModule &&
        graph.source->isModule != piece.traits.isDeclaration)
      graph.aliases.add({Keyer::knownKeysOf(node.parent())->spelled.low ^ node.die().tag(),
                         sharedPieces.back(), graph.source->isModule});
    if (piece.traits.isKeyedByName)
      return claims.addClaim(node, graph);
    for (InputOffset target : outline.referencesOf(node.index))
      if (target < node->offset || target >= outline.nodes[node->end].offset)
        graph.references.add(target);
  }

  /// See Aliases.h.
  void listIfResolvable(NodeRef alias, KeyTraits traits) {
    bool isDefinition = traits.isInModule ? graph.source->isModule : !traits.isVague;
    if (traits.isInModule ? !isDefinition && !traits.isVague : !namesUnnamedType(alias))
      return;
    uint64_t name = llvm::xxh3_64bits(alias.die().text(DW_AT_name));
    graph.aliases.add({Keyer::knownKeysOf(alias.parent())->spelled.low ^ name, sharedPieces.back(),
                       isDefinition});
  }

  bool namesUnnamedType(NodeRef alias) {
    std::span<const InputOffset> targets = outline.referencesOf(alias.index);
    const NodeKeys *type =
        targets.empty() ? nullptr : keyer.keysOf(findTarget(outline, targets.front()));
    return type && type->traits.isUnnamed;
  }

  Outline &outline;
  UnitGraph &graph;
  Keyer keyer;
  ClaimMaker claims;
  List<OpenPiece> open;
  List<Key> keys;
  List<PieceIndex> sharedPieces;
};

} // namespace

void cutIntoPieces(Outline &outline, FileHashes &files, KeyTable &slots) {
  Cutter(outline, files).cut(slots);
}

} // namespace dsymkit
