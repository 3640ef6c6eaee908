#include "select/CodeMap.h"

#include "dwarf/Lists.h"
#include "support/Sort.h"

#include <numeric>

namespace dsymkit {

void CodeMap::finish() {
  sortByKey(std::span(ranges), [](const CodeRange &range) { return range.begin; });
  ranges.erase(llvm::unique(ranges, [](auto &a, auto &b) { return a.begin == b.begin; }),
               ranges.end());
  if (ranges.empty())
    return;
  binShift = std::bit_width((ranges.back().begin - ranges.front().begin) / (ranges.size() + 1));
  binStarts.resize(binOf(ranges.back().begin) + 2);
  for (const CodeRange &range : ranges)
    ++binStarts[binOf(range.begin) + 1];
  std::partial_sum(binStarts.begin(), binStarts.end(), binStarts.begin());
}

} // namespace dsymkit
