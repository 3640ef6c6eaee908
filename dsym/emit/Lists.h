#pragma once

#include "dwarf/Lists.h"
#include "emit/ShardBuilder.h"

namespace dsymkit {

/// Moves the addresses within one function.
struct FunctionCode {
  /// The function's first live range. Null if it is dead.
  const CodeRange *first = nullptr;
  /// Null unless the function has several ranges, which the linker may have moved apart.
  const CodeMap *otherRanges = nullptr;

  explicit operator bool() const { return first; }

  /// The range that `address` moves with. Null if that range of the function is dead.
  const CodeRange *around(uint64_t address) const {
    return !otherRanges || first->contains(address) ? first : otherRanges->find(address);
  }
};

// Each appends a list to its section, and the list's offset to .debug_info.

/// `ranges` are linked addresses.
void writeRangeList(ShardBuilder &builder, std::span<const AddressRange> ranges, uint64_t base);
void copyRangeList(ShardBuilder &builder, const Value &list, FunctionCode function);
void copyLocationList(ShardBuilder &builder, const Value &list, FunctionCode function);
/// gcc numbers the rows that share an address, and keeps a pair of those numbers for each range of
/// a list. `views` is where the pairs are. Their new offset follows that of the list.
void copyLocationListAndViews(ShardBuilder &builder, const Value &list, uint64_t views,
                              FunctionCode function);

/// The unit's set in .debug_aranges.
void writeAddressRanges(ShardBuilder &builder, std::span<const AddressRange> ranges);

} // namespace dsymkit
