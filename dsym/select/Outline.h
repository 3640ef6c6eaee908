// The scan: one pass that steps over every DIE of an object, and notes all that the search for
// live DIEs will ask. That search jumps about, and an outline stays in cache where DIEs do not.
#pragma once

#include "dwarf/DebugInfo.h"
#include "select/Pieces.h"

namespace dsymkit {

/// Why the search for roots has to look at a DIE.
enum class Role : uint8_t { None, Function, Label, Variable, Always };
inline bool isCode(Role role) { return role == Role::Function || role == Role::Label; }

/// Finds the piece that holds a DIE in constant time, by counting the bits of a bitmap.
class PieceIndexer {
public:
  /// Forgets everything, and prepares for offsets below `end`.
  void reset(size_t end) { words.assign(end / wordBits + 1, {}); }

  /// Takes each DIE in order. `pieceCount` includes the DIE's own piece.
  void append(InputOffset die, bool startsPiece, uint32_t pieceCount) {
    Word &word = words[die.value / wordBits];
    uint32_t bit = 1U << die.value % wordBits;
    word.dies |= bit;
    word.pieces |= startsPiece ? bit : 0;
    word.piecesThrough = pieceCount;
  }

  /// Nothing unless a DIE starts there. One inside a piece exists only in this copy of the piece.
  std::optional<Edge> edgeTo(InputOffset die) const {
    unsigned shift = die.value % wordBits;
    if (die.value / wordBits >= words.size() || !(words[die.value / wordBits].dies >> shift & 1))
      return std::nullopt;
    const Word &word = words[die.value / wordBits];
    uint32_t fromHere = word.pieces >> shift;
    return Edge{word.piecesThrough - std::popcount(fromHere >> 1) - 1, ~fromHere & 1};
  }

private:
  static constexpr uint32_t wordBits = 32;
  struct Word {
    uint32_t dies;
    uint32_t pieces;
    uint32_t piecesThrough;
  };

  llvm::SmallVector<Word, 0> words;
};

/// A worker's view of the object that it is analysing. The next object reuses the memory.
struct Outline {
  /// A piece, live or dead. Its stretches of the lists below end where the next node's begin.
  struct Node {
    InputOffset offset;
    PieceIndex parent;
    /// Just past its last descendant.
    PieceIndex end;
    uint32_t firstReference;
    uint32_t firstExpressionHolder;
    PieceKind kind;
  };

  struct RootCandidate {
    InputOffset die;
    PieceIndex piece;
    Role role;
    bool isInFunction;
  };

  /// Stands for a target that is out of bounds, which is no fault in a DIE that is dropped.
  static constexpr InputOffset nowhere{UINT32_MAX};

  PieceIndex size() const { return nodes.size() - 1; }

  /// In DIE order, with one more at the end.
  llvm::SmallVector<Node, 0> nodes;
  /// The target of each attribute that is a reference.
  llvm::SmallVector<InputOffset, 0> references;
  /// The DIEs with an expression or a location list that may name another DIE.
  llvm::SmallVector<InputOffset, 0> expressionHolders;
  llvm::SmallVector<RootCandidate, 0> rootCandidates;
  PieceIndexer indexer;
};

/// Returns how many DIEs have each abbreviation.
std::vector<uint32_t> scanObject(const DebugInfo &info, const InputOptions &options,
                                 Outline &outline);

} // namespace dsymkit
