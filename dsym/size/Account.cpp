#include "size/Account.h"

namespace dsymkit::sizes {

uint64_t Account::claim(uint64_t begin, uint64_t end) {
  end = std::min<uint64_t>(end, section.size());
  if (begin >= end)
    return 0;
  if (claimed.empty())
    claimed.resize(section.size() / wordBits + 1);
  while (begin < end) {
    uint64_t length = std::min(end - begin, wordBits - begin % wordBits);
    uint64_t mask = ~0ULL >> (wordBits - length) << begin % wordBits;
    uint64_t &word = claimed[begin / wordBits];
    plainClaimed += std::popcount(mask & ~word);
    word |= mask;
    begin += length;
  }
  // Scaling the running total, and not each claim, keeps rounding errors from adding up.
  uint64_t before = storedClaimed;
  storedClaimed = storedSize == section.size()
                      ? plainClaimed
                      : uint64_t(double(plainClaimed) / section.size() * storedSize);
  assert(before <= storedClaimed && storedClaimed <= storedSize);
  return storedClaimed - before;
}

uint64_t Account::claimString(uint64_t offset) {
  if (offset >= section.size())
    fail(Twine(section.name) + " has no string at " + hex(offset));
  // The search goes in steps, so that a long tail that is claimed already is not read again.
  constexpr size_t step = 256;
  uint64_t end = offset;
  while (end < section.size() && !isClaimed(end)) {
    size_t length = asText(section.bytes).substr(end, step).find('\0');
    if (length != StringRef::npos)
      return claim(offset, end + length + 1);
    end += step;
  }
  return claim(offset, end);
}

} // namespace dsymkit::sizes
