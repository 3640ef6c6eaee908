// A thousand objects that include one header have a thousand copies of its types, and memory would
// grow with them. A piece is a repeat if an earlier unit has one with the same deep hash, its
// original. The original beats it in every election, and ends with the same slot. So a repeat is
// dropped as soon as its unit is cut, and whatever refers to it is led to the original.
//
// Which repeats are found depends on the order in which threads reach the units. The output does
// not, because a repeat that stays never counts for anything.
#pragma once

#include "select/Outline.h"
#include "support/IntegerMap.h"

#include <shared_mutex>

namespace dsymkit {

/// Thread-safe.
class RepeatFilter {
public:
  /// The search costs time, so it waits until the units hold `threshold` pieces.
  explicit RepeatFilter(size_t threshold) : threshold(threshold) {}

  /// For the only unit of a source, once it is cut. Positions order the units as the link will.
  void dropRepeats(Outline &outline, uint32_t position);

private:
  struct Original {
    PieceRef piece;
    uint32_t position;
    /// Comparing it as well leaves two hashes no real chance to collide.
    Slot slot;
  };

  bool isWorthSearching() const;
  /// By piece. Empty for one that is no repeat.
  std::vector<PieceRef> findOriginals(const UnitGraph &unit, const List<uint64_t> &hashes,
                                      uint32_t position);
  void addOriginal(PieceRef piece, uint64_t hash, uint32_t position);

  size_t threshold;
  std::atomic<size_t> piecesSeen = 0;
  /// Of those that were searched.
  std::atomic<size_t> piecesDropped = 0, piecesKept = 0;
  std::shared_mutex mutex;
  /// By deep hash, a place in `originals`.
  IntegerMap places;
  List<Original> originals;
};

} // namespace dsymkit
