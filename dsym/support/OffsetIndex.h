#pragma once

#include "support/Offset.h"

#include <bit>
#include <vector>

namespace dsymkit {

/// Numbers a rising sequence of offsets, and finds an offset's number in constant time.
/// It is a bitmap with a running count per word: a quarter of a byte for each byte covered.
class OffsetIndex {
public:
  static constexpr uint32_t absent = ~0U;

  /// Forgets everything, and prepares for offsets in [begin, end).
  void reset(InputOffset begin, InputOffset end) {
    base = begin.value;
    count = 0;
    words.assign((end.value - base) / wordBits + 1, {});
  }

  /// `offset` must be in range, and above all earlier ones.
  void append(InputOffset offset) {
    uint32_t position = offset.value - base;
    Word &word = words[position / wordBits];
    word.bits |= 1U << position % wordBits;
    word.countThrough = ++count;
  }

  uint32_t find(InputOffset offset) const {
    uint32_t position = offset.value - base;
    if (position / wordBits >= words.size())
      return absent;
    const Word &word = words[position / wordBits];
    uint32_t fromHere = word.bits >> position % wordBits;
    return fromHere & 1 ? word.countThrough - std::popcount(fromHere) : absent;
  }

private:
  static constexpr uint32_t wordBits = 32;
  struct Word {
    uint32_t bits;
    uint32_t countThrough;
  };

  std::vector<Word> words;
  uint32_t base = 0;
  uint32_t count = 0;
};

} // namespace dsymkit
