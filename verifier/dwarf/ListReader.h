// Reads range lists and location lists, in the encodings of DWARF 2 to 5 and of GNU's split DWARF.
//
// libdwarf is not asked, because it reads the lists of every unit each time that it opens their
// section.
#pragma once

#include "dwarf/UnitTables.h"
#include "support/AddressSet.h"

#include <atomic>

namespace dsymkit::verify {

enum class ListKind : uint8_t { Ranges, Locations };

struct ListEntry {
  AddressRange range;
  /// The address that the linker wrote, from which the range counts. It shows discarded code.
  uint64_t anchor = 0;
  std::string_view expression = {};
};

/// How many more bytes of long lists may be read. Any number of DIEs can share a list or its tail,
/// which would otherwise take quadratic time. It is negative once a list has been cut short.
using ListBudget = std::atomic<int64_t>;

class ListReader {
public:
  /// `value` is an offset or an index. Here and in `next`, damage throws InputError. A long list
  /// for which the budget is spent throws a Fault of Check::NotChecked.
  ListReader(const UnitTables &tables, ListKind kind, const Value &value, ListBudget &budget);

  /// False at the end of the list.
  bool next(ListEntry &entry);

  uint64_t startOffset() const { return start; }

private:
  enum class Step : uint8_t { End, Entry, NoEntry };

  void pay();
  Step readPair(ListEntry &entry);
  Step readTagged(ListEntry &entry);
  Step fromBase(uint64_t low, uint64_t high, ListEntry &entry) const;
  uint64_t address() { return cursor.fixed(tables.sizes.address); }

  const UnitTables &tables;
  ListKind kind;
  ListBudget &budget;
  Cursor cursor;
  uint64_t start;
  uint64_t paidEnd;
  uint64_t base;
  bool isBaseAnchor;
};

} // namespace dsymkit::verify
