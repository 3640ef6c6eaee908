#include "live/CodeMap.h"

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
    if (AddressRange code = range.linked();
        !containsAddress(covered, code.begin) ||
        (code.begin < code.end && !containsAddress(covered, code.end - 1)))
      linked.push_back(code);
  coalesce(linked);
  if (linked.empty())
    return {covered.begin(), covered.end()};
  if (!covered.empty()) {
    llvm::append_range(linked, covered);
    coalesce(linked);
  }
  return linked;
}

} // namespace dsymkit
