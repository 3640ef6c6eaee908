#include "types/Cut.h"

#include "types/Claims.h"

namespace dsymkit {
namespace {

/// Cuts some of an outline's nodes. A piece whose parent is not among them gets none.
class Cutter {
public:
  Cutter(Outline &outline, FileHashes &files, UnitGraph &result)
      : outline(outline), graph(result), keyer(files), claims(files, keyer) {}

  void cut(NodeIndex begin, NodeIndex end, KeyTable &slots) {
    for (NodeIndex node = begin; node < end;)
      node = isPiece(node) ? addPiece({&outline, node}) : node + 1;
    closeThrough(noNode);
    for (auto [piece, slot] : llvm::zip(sharedPieces, slots.intern({keys.begin(), keys.end()})))
      graph.pieces[piece].slot = slot;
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
    return isMethod(kind) ? outline.marks[node] & Outline::IsReferenced : !isPartOfClass(kind);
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

    assert((node->parent == noNode || outline.marks[node->parent] & Outline::IsLive) &&
           "marking keeps all that encloses a live node");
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
    piece.isImportedField = node->kind == NodeKind::ImportedField;
    // A local class is kept whole, so its members need not be pieces.
    NodeIndex next = piece.kind == PieceKind::Subtree ? node->end : node.index + 1;
    for (uint8_t mark : std::span(&outline.marks[node.index], &outline.marks[next])) {
      piece.isReferenced |= bool(mark & Outline::IsReferenced);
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
    // A module's unnamed definitions and its importers' declarations are matched by scope and tag.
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

  /// See Aliases.cpp.
  void listIfResolvable(NodeRef alias, KeyTraits traits) {
    bool isDefinition = traits.isInModule ? graph.source->isModule : !traits.isIncomplete;
    bool mayMatch =
        traits.isInModule ? isDefinition || traits.isIncomplete : namesUnnamedType(alias);
    if (!mayMatch)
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

void relinkScopes(const Outline &outline) {
  List<Piece> &pieces = outline.graph->pieces;
  struct OpenScope {
    PieceIndex piece;
    InputOffset end;
  };
  List<OpenScope> open;
  for (PieceIndex index = 0; index < pieces.size();) {
    Piece &piece = pieces[index];
    while (!open.empty() && open.back().end <= piece.offset)
      pieces[open.takeLast().piece].end = index;
    piece.parent = open.empty() ? noPiece : open.back().piece;
    if (piece.kind != PieceKind::Scope) {
      index = piece.end;
      continue;
    }
    NodeIndex end = outline.nodes[outline.dies.find(piece.offset)->number].end;
    open.add({index++, outline.nodes[end].offset});
  }
  for (const OpenScope &scope : open)
    pieces[scope.piece].end = pieces.size();
}

void cutIntoPieces(Outline &outline, uint64_t shardSize, FileHashes &files, KeyTable &slots,
                   ForEach forEach) {
  UnitGraph &graph = *outline.graph;
  std::vector<NodeIndex> bounds = outline.boundsOfShards(shardSize);
  if (bounds.size() <= 2) {
    Cutter(outline, files, graph).cut(0, outline.size(), slots);
  } else {
    std::vector<UnitGraph> shards(bounds.size() - 1);
    forEach(shards.size(), [&](size_t i) {
      shards[i].source = graph.source;
      shards[i].family = graph.family;
      Cutter(outline, files, shards[i]).cut(bounds[i], bounds[i + 1], slots);
    });
    for (UnitGraph &shard : shards) {
      graph.appendPieces(shard, 0, shard.pieces.size());
      shard = {};
    }
    relinkScopes(outline);
  }
  graph.finishPieces();
}

} // namespace dsymkit
