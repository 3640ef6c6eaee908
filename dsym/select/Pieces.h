// Reachable DIEs are cut into pieces: the grain at which one object's copy can stand in for
// another's. A class is a piece and so is each of its members, because units disagree about
// which member functions a class has: each declares the template instances that it used.
//
// Pieces are all that is remembered of an object between analysis and output.
#pragma once

#include "dwarf/Unit.h"
#include "source/Options.h"
#include "support/KeyTable.h"
#include "support/List.h"

namespace dsymkit {

using PieceIndex = uint32_t;
constexpr PieceIndex noPiece = ~0U;

enum class PieceKind : uint8_t {
  Scope,             // one DIE, whose children are pieces
  Class,             // likewise
  Field,             // a subtree that belongs to its class's layout
  TemplateParameter, // likewise, but a declaration of the class may need it too
  Method,            // subtrees that declare member functions
  Subtree,
};

inline bool holdsPieces(PieceKind kind) {
  return kind == PieceKind::Scope || kind == PieceKind::Class;
}

enum class Fate : uint8_t {
  Dropped,
  Declared, // a class that another unit defines, kept as the scope of members that it lacks
  Written,
};

struct Piece {
  InputOffset offset;
  PieceIndex parent = noPiece;
  /// Just past its last descendant.
  PieceIndex end = 0;
  /// Pieces with one slot are interchangeable. Without a slot, a piece is local to its object.
  Slot slot = noSlot;
  /// In `edges`, and once it is Written, in `linkSlots`.
  uint32_t firstEdge = 0;
  PieceKind kind = PieceKind::Subtree;
  Fate fate = Fate::Dropped;
  /// Above 1 for a run of methods that nothing refers to. They would be half of all pieces.
  uint8_t subtreeCount = 1;

  bool isRoot : 1 = false;
  bool isReferenced : 1 = false;
  bool isDeclaration : 1 = false;
  bool isUnderDeclaration : 1 = false;
  /// A debugger could not find the definition from a declaration of this class.
  bool needsDefinition : 1 = false;
  /// The name lacks its template arguments, as under -gsimple-template-names.
  bool hasSimpleName : 1 = false;
  bool isWinner : 1 = false;
  bool hasOutputChildren : 1 = false;

  bool isLocal() const { return slot == noSlot; }
  bool isLayout() const { return kind == PieceKind::Field || kind == PieceKind::TemplateParameter; }
};

/// A reference from one piece to another.
struct Edge {
  PieceIndex target : 31;
  uint32_t needsThisCopy : 1;
};

/// A piece whose slot says only what it is called. Those of one name may still differ.
struct Definition {
  PieceIndex piece;
  /// A static member's value counts as part of its class.
  bool isStaticMember;
  Key contents;
};

struct KeyedMethod {
  PieceIndex piece;
  InputOffset offset;
  Slot slot;
};

struct PieceGraph {
  /// In DIE order.
  std::vector<Piece> pieces;
  std::vector<Edge> edges;
  std::vector<Definition> definitions;
  /// What the election leaves of the edges of written pieces: the slot of each shared target.
  List<Slot> linkSlots;
  /// The methods that won an election and are no piece of their own, in DIE order.
  std::vector<KeyedMethod> winnersInRuns;

  std::span<const Edge> edgesOf(PieceIndex piece) const {
    size_t end = piece + 1 < pieces.size() ? pieces[piece + 1].firstEdge : edges.size();
    return std::span(edges).first(end).subspan(pieces[piece].firstEdge);
  }

  template <typename Visit> void forEachChild(PieceIndex piece, Visit visit) const {
    for (PieceIndex child = piece + 1; child < pieces[piece].end; child = pieces[child].end)
      visit(child);
  }
};

/// C++ promises that one name means one type in the whole program.
bool hasOneDefinitionRule(const Unit &unit);
/// Clang modules promise the same for what they contain, in any language.
bool canShareTypes(const Unit &unit, const InputOptions &options);

} // namespace dsymkit
