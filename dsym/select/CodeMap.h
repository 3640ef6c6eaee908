#pragma once

#include "source/Source.h"
#include "support/Bins.h"

namespace dsymkit {

/// The live code of one unit.
class CodeMap {
public:
  void add(const CodeRange &range) { ranges.push_back(range); }
  /// Call it once, after the last add().
  void finish();

  std::span<const CodeRange> all() const { return ranges; }
  /// How many ranges begin at or before `address`.
  size_t countThrough(uint64_t address) const {
    return bins.countThrough(ranges, beginOf, address);
  }
  /// Null if the code there is dead. An empty range is found at its address.
  const CodeRange *find(uint64_t address) const {
    size_t count = countThrough(address);
    const CodeRange *range = count ? &ranges[count - 1] : nullptr;
    return range && (address < range->end || address == range->begin) ? range : nullptr;
  }

private:
  static constexpr auto beginOf = [](const CodeRange &range) { return range.begin; };

  std::vector<CodeRange> ranges;
  Bins bins;
};

} // namespace dsymkit
