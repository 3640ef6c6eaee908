#pragma once

#include "source/Source.h"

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
    if (ranges.empty() || address < ranges.front().begin)
      return 0;
    size_t bin = std::min<uint64_t>(binOf(address), binStarts.size() - 2);
    return std::partition_point(ranges.begin() + binStarts[bin],
                                ranges.begin() + binStarts[bin + 1],
                                [&](const CodeRange &range) { return range.begin <= address; }) -
           ranges.begin();
  }
  /// Null if the code there is dead. An empty range is found at its address.
  const CodeRange *find(uint64_t address) const {
    size_t count = countThrough(address);
    const CodeRange *range = count ? &ranges[count - 1] : nullptr;
    return range && (address < range->end || address == range->begin) ? range : nullptr;
  }

private:
  uint64_t binOf(uint64_t address) const { return (address - ranges.front().begin) >> binShift; }

  std::vector<CodeRange> ranges;
  /// The first range of each equal stretch of addresses, so that a search has only a few to try.
  std::vector<uint32_t> binStarts;
  unsigned binShift = 0;
};

} // namespace dsymkit
