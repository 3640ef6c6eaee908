// A thousand objects that include one header have a thousand copies of its types, and memory would
// grow with them. A piece is a duplicate if an earlier unit has one with the same deep hash, its
// first copy. The first copy beats it in every resolution, and ends with the same slot. So a
// duplicate is dropped as soon as its unit is cut, and whatever refers to it is led to the first
// copy.
//
// Which duplicates are found depends on the order in which threads reach the units. The output does
// not, because a duplicate that stays never counts for anything.
#pragma once

#include "live/Outline.h"
#include "support/IntegerMap.h"

#include <shared_mutex>

namespace dsymkit {

/// Thread-safe.
class DuplicateFilter {
public:
  /// The search costs time, so it waits until the units hold `threshold` pieces.
  explicit DuplicateFilter(size_t threshold) : threshold(threshold) {}

  /// For the only unit of a source, once it is cut. Positions order the units as the link will.
  void dropDuplicates(Outline &outline, uint32_t position);

private:
  struct FirstCopy {
    PieceRef piece;
    uint32_t position;
    /// Comparing it as well leaves two hashes no real chance to collide.
    Slot slot;
  };

  bool isWorthSearching() const;
  /// By piece. Empty for one that is no duplicate.
  std::vector<PieceRef> findFirstCopies(const UnitGraph &unit, const List<uint64_t> &hashes,
                                        uint32_t position);
  void addFirstCopy(PieceRef piece, uint64_t hash, uint32_t position);

  size_t threshold;
  std::atomic<size_t> piecesSeen = 0;
  /// Of those that were searched.
  std::atomic<size_t> piecesDropped = 0, piecesKept = 0;
  std::shared_mutex mutex;
  /// By deep hash, a place in `firstCopies`.
  IntegerMap places;
  List<FirstCopy> firstCopies;
};

} // namespace dsymkit
