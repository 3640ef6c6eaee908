#include "select/CodeMap.h"

#include "support/Sort.h"

namespace dsymkit {

void CodeMap::finish() {
  sortByKey(std::span(ranges), beginOf);
  ranges.erase(llvm::unique(ranges, [](auto &a, auto &b) { return a.begin == b.begin; }),
               ranges.end());
  bins = Bins(ranges, beginOf);
}

llvm::SmallVector<AddressRange> CodeMap::linkedRanges() const {
  llvm::SmallVector<AddressRange> linked;
  for (const CodeRange &range : ranges)
    if (!containsAddress(covered, range.linked().begin))
      linked.push_back(range.linked());
  coalesce(linked);
  if (!covered.empty()) {
    llvm::append_range(linked, covered);
    llvm::sort(linked);
  }
  return linked;
}

} // namespace dsymkit
