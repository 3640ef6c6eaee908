// Range lists and location lists, in the pair form of DWARF 2 to 4 and the tagged form of DWARF 5.
#pragma once

#include "dwarf/Unit.h"
#include "support/Sort.h"

namespace dsymkit {

struct AddressRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  auto operator<=>(const AddressRange &) const = default;
};

struct ListEntry {
  AddressRange range;
  /// Only in location lists.
  Bytes expression;
  /// The location wherever no other entry applies. It has no range.
  bool isDefault = false;
};

enum class ListKind : uint8_t { Ranges, Locations };

class ListReader {
public:
  ListReader(const Unit &unit, const Value &list, ListKind kind);

  /// Skips entries that only set the base address. False at the end of the list.
  [[gnu::always_inline]] bool next(ListEntry &entry) {
    if (++count == 0) [[unlikely]]
      useAllowance();
    entry.isDefault = false;
    if (!(isTagged ? nextTagged(entry) : nextPair(entry)))
      return false;
    if (hasExpressions)
      entry.expression = cursor.bytes(isTagged ? cursor.uleb() : cursor.u16());
    return true;
  }
  /// Whether the next entry of a DWARF 5 list is its end.
  bool endsNext() const { return !cursor.atEnd() && *cursor.position() == DW_LLE_end_of_list; }
  /// What the last entry counts from, if that is an address in a DWARF 5 list itself.
  std::optional<uint64_t> ownBase() const {
    return hasOwnBase && lastTag == DW_LLE_offset_pair ? std::optional(base) : std::nullopt;
  }

private:
  [[gnu::always_inline]] bool nextPair(ListEntry &entry) {
    while (true) {
      uint64_t begin = cursor.sized(addressSize);
      uint64_t end = cursor.sized(addressSize);
      if (begin != selector) {
        entry.range = {base + begin, base + end};
        return begin != 0 || end != 0;
      }
      base = end;
    }
  }
  [[gnu::always_inline]] bool nextTagged(ListEntry &entry) {
    while ((lastTag = cursor.u8()) != DW_LLE_offset_pair) {
      if (lastTag == DW_LLE_end_of_list)
        return false;
      if (readOtherEntry(entry))
        return true;
    }
    entry.range.begin = base + cursor.uleb();
    entry.range.end = base + cursor.uleb();
    return true;
  }
  void useAllowance() const;
  /// False if it only sets the base.
  bool readOtherEntry(ListEntry &entry);

  const Unit &unit;
  bool hasExpressions;
  bool isTagged;
  uint8_t addressSize;
  /// A pair that begins with this sets the base.
  uint64_t selector;
  /// Of its entries. The allowance is charged each time that this wraps around.
  uint8_t count = 0;
  bool hasOwnBase = false;
  uint8_t lastTag = DW_LLE_end_of_list;
  Cursor cursor;
  uint64_t base;
};

/// The code that a DIE covers by DW_AT_ranges, or by DW_AT_low_pc and DW_AT_high_pc. A lone or
/// inverted DW_AT_low_pc gives an empty range.
llvm::SmallVector<AddressRange, 2> codeRangesOf(const Die &die);

/// `ranges` must have been coalesced.
bool containsAddress(llvm::ArrayRef<AddressRange> ranges, uint64_t address);

} // namespace dsymkit
