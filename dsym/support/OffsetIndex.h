#pragma once

#include "support/List.h"
#include "support/Offset.h"

#include <bit>
#include <optional>

namespace dsymkit {

/// Knows a rising sequence of offsets, of which some are numbered, and finds any in constant time.
/// It is two bitmaps with a running count for each word.
class OffsetIndex {
public:
  struct Position {
    /// Of the offset if it has one, and otherwise of the last numbered one before it.
    uint32_t number;
    bool isNumbered;
  };

  /// Forgets everything, and prepares for offsets in [begin, end).
  void reset(InputOffset begin, InputOffset end) {
    base = begin.value;
    wordCount = (end.value - base) / wordBits + 1;
    words.assign(wordCount, {});
  }

  /// `offset` is above all earlier ones. `count` is how many are numbered, this one included.
  void append(InputOffset offset, bool isNumbered, uint32_t count) {
    uint32_t position = offset.value - base;
    Word &word = words[position / wordBits];
    uint32_t bit = 1U << position % wordBits;
    word.known |= bit;
    word.numbered |= isNumbered ? bit : 0;
    word.countThrough = count;
  }

  /// Nothing unless `offset` was appended.
  std::optional<Position> find(InputOffset offset) const {
    uint32_t position = offset.value - base;
    unsigned shift = position % wordBits;
    if (position / wordBits >= wordCount || !(words[position / wordBits].known >> shift & 1))
      return std::nullopt;
    const Word &word = words[position / wordBits];
    uint32_t fromHere = word.numbered >> shift;
    return Position{word.countThrough - std::popcount(fromHere >> 1) - 1, bool(fromHere & 1)};
  }

  /// How many offsets in [begin, end) were appended.
  uint32_t countBetween(InputOffset begin, InputOffset end) const {
    auto countBelow = [&](uint32_t position) {
      return std::popcount(words[position / wordBits].known & ((1U << position % wordBits) - 1));
    };
    uint32_t from = begin.value - base, until = end.value - base;
    uint32_t count = countBelow(until) - countBelow(from);
    for (uint32_t word = from / wordBits; word < until / wordBits; ++word)
      count += std::popcount(words[word].known);
    return count;
  }

private:
  static constexpr uint32_t wordBits = 32;
  struct Word {
    uint32_t known;
    uint32_t numbered;
    uint32_t countThrough;
  };

  List<Word> words;
  uint32_t base = 0;
  uint32_t wordCount = 0;
};

} // namespace dsymkit
