#pragma once

#include "source/Source.h"
#include "support/Bins.h"

namespace dsymkit {

/// The live code of one unit.
class CodeMap {
public:
  void add(const CodeRange &range) { ranges.push_back(range); }
  /// Adds code that no DIE but the unit's need describe, such as padding and assembly.
  void cover(llvm::ArrayRef<AddressRange> linked) { llvm::append_range(covered, linked); }
  /// Call it once, after the last add().
  void finish();

  bool empty() const { return ranges.empty() && covered.empty(); }
  /// Those of the functions.
  std::span<const CodeRange> all() const { return ranges; }
  /// Where all the code is in the program, coalesced.
  llvm::SmallVector<AddressRange> linkedRanges() const;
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
  /// The ranges that overlap `span`, and perhaps the one before them.
  std::span<const CodeRange> near(AddressRange span) const {
    if (span.begin >= span.end)
      return {};
    size_t first = std::max<size_t>(countThrough(span.begin), 1) - 1;
    return all().first(countThrough(span.end - 1)).subspan(first);
  }

private:
  static constexpr auto beginOf = [](const CodeRange &range) { return range.begin; };

  std::vector<CodeRange> ranges;
  std::vector<AddressRange> covered;
  Bins bins;
};

} // namespace dsymkit
