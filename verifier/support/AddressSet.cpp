#include "support/AddressSet.h"

#include "support/Text.h"

#include <algorithm>

namespace dsymkit::verify {

void appendTo(std::string &out, AddressRange range) {
  out += concat("[", Hex{range.low}, ", ", Hex{range.high}, ")");
}

AddressSet::AddressSet(std::vector<AddressRange> ranges) : disjoint(std::move(ranges)) {
  std::sort(disjoint.begin(), disjoint.end());
  size_t count = 0;
  for (AddressRange range : disjoint) {
    if (range.low >= range.high)
      continue;
    if (count != 0 && range.low <= disjoint[count - 1].high)
      disjoint[count - 1].high = std::max(disjoint[count - 1].high, range.high);
    else
      disjoint[count++] = range;
  }
  disjoint.resize(count);
}

uint64_t AddressSet::size() const { return countWithin({0, UINT64_MAX}); }

bool AddressSet::covers(AddressRange range) const {
  auto first = std::partition_point(disjoint.begin(), disjoint.end(),
                                    [&](AddressRange own) { return own.high <= range.low; });
  return first != disjoint.end() && first->low <= range.low && range.high <= first->high;
}

std::span<const AddressRange> AddressSet::touchedBy(AddressRange range) const {
  if (range.low >= range.high)
    return {};
  auto first = std::partition_point(disjoint.begin(), disjoint.end(),
                                    [&](AddressRange own) { return own.high <= range.low; });
  return {first, std::partition_point(first, disjoint.end(),
                                      [&](AddressRange own) { return own.low < range.high; })};
}

uint64_t AddressSet::countWithin(AddressRange range) const {
  uint64_t count = 0;
  for (AddressRange own : touchedBy(range))
    count += std::min(own.high, range.high) - std::max(own.low, range.low);
  return count;
}

AddressSet AddressSet::intersection(const AddressSet &other) const {
  AddressSet result;
  for (AddressRange own : disjoint)
    for (AddressRange theirs : other.touchedBy(own))
      result.disjoint.push_back({std::max(own.low, theirs.low), std::min(own.high, theirs.high)});
  return result;
}

AddressSet AddressSet::without(const AddressSet &other) const {
  AddressSet result;
  for (AddressRange rest : disjoint) {
    for (AddressRange theirs : other.touchedBy(rest)) {
      if (rest.low < theirs.low)
        result.disjoint.push_back({rest.low, theirs.low});
      rest.low = theirs.high;
    }
    if (rest.low < rest.high)
      result.disjoint.push_back(rest);
  }
  return result;
}

} // namespace dsymkit::verify
