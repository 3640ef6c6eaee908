#include "reindex/AddressRangeSets.h"

#include "llvm/Support/Alignment.h"

namespace dsymkit {

AddressRangeSets readAddressRangeSets(const Section &section) {
  AddressRangeSets sets;
  for (Cursor cursor(section); !cursor.atEnd();) {
    uint64_t start = cursor.offset();
    uint8_t offsetSize = 0;
    Cursor set = takeContribution(cursor, offsetSize);
    if (set.atEnd())
      continue;
    uint16_t version = set.u16();
    std::vector<AddressRange> &ranges = sets[set.sized(offsetSize)];
    unsigned size = set.u8();
    if (version != DW_ARANGES_VERSION || (size != 4 && size != 8) || set.u8() != 0)
      set.reject("unsupported version or address size");
    set.skip(llvm::offsetToAlignment(set.offset() - start, llvm::Align(2ULL * size)));
    // A discarded function of no size looks like the end of the set, so only the length counts.
    while (set.remaining() >= 2ULL * size) {
      uint64_t begin = set.sized(size);
      ranges.push_back({begin, begin + set.sized(size)});
    }
  }
  return sets;
}

} // namespace dsymkit
