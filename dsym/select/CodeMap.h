#pragma once

#include "input/Object.h"

namespace dsymkit {

/// A stretch of live code, at its addresses in the object.
struct CodeRange {
  uint64_t begin = 0;
  uint64_t end = 0;
  /// What linking added to its addresses.
  uint64_t shift = 0;
  /// Identical code folding left only a jump here, which the function's DIE does not describe.
  bool isThunk = false;

  bool contains(uint64_t address) const { return begin <= address && address < end; }
  /// Where several begin at one address, the longest comes first, and stands for all.
  bool operator<(const CodeRange &other) const {
    return std::tie(begin, other.end, isThunk) < std::tie(other.begin, end, other.isThunk);
  }
};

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

/// Decides which of an object's functions are live, and where their code went.
class CodeLocator {
public:
  explicit CodeLocator(const InputObject &object) : object(object) {}

  /// Adds the live parts of a subprogram, or of an assembly label. False if there are none.
  bool addLiveCode(const Die &die, CodeMap &code);

private:
  const MapSymbol *symbolAround(uint64_t address);
  bool hasSymbolAt(uint64_t address);

  const InputObject &object;
  // Both are sorted at their first use. Most objects need neither.
  std::vector<const MapSymbol *> liveSymbols;
  std::vector<uint64_t> symbolAddresses;
};

} // namespace dsymkit
