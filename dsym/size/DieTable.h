// Every readable DIE of a file, numbered in order, with its parent.
#pragma once

#include "dwarf/DebugInfo.h"
#include "dwarf/DieTree.h"
#include "size/Report.h"
#include "support/IntegerMap.h"

namespace dsymkit::sizes {

inline bool isFunction(uint16_t tag) {
  return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_entry_point;
}
inline bool isClassOrEnum(uint16_t tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type || tag == DW_TAG_interface_type;
}

class DieTable {
public:
  struct Entry {
    uint32_t offset;
    DieIndex parent;
    uint32_t unit;
    uint16_t tag;
    bool hasName;
  };

  /// A damaged unit keeps the DIEs before the damage, which is noted in `report`.
  DieTable(const DebugInfo &info, Report &report);

  DieIndex size() const { return entries.size(); }
  const Entry &operator[](DieIndex die) const { return entries[die]; }
  const Unit &unitOf(DieIndex die) const { return info.units()[entries[die].unit]; }
  Die decode(DieIndex die) const { return unitOf(die).dieAt(InputOffset(entries[die].offset)); }
  /// Where a DIE ends, with the null entries that follow it.
  uint32_t endOf(DieIndex die) const {
    return die + 1 < size() && entries[die + 1].parent != noDie ? entries[die + 1].offset
                                                                : unitEnds[entries[die].unit];
  }

  // These give noDie if there is no such DIE.
  DieIndex at(uint64_t offset) const;
  DieIndex target(const Die &die, uint16_t attribute) const;
  /// The declaration, abstract instance or type unit's type that a DIE takes its name from.
  DieIndex originOf(const Die &die) const;
  /// What a pointer, an array, a qualified type or a using-declaration is made from.
  DieIndex subjectOf(const Die &die) const;

private:
  static constexpr uint32_t blockSize = 64;

  void scan(const Unit &unit);

  const DebugInfo &info;
  std::vector<Entry> entries;
  /// Where the readable DIEs of each unit end.
  std::vector<uint32_t> unitEnds;
  /// For each block of the section, the first DIE that does not start before it.
  std::vector<DieIndex> firstInBlock;
  IntegerMap typeOffsetBySignature;
};

/// A value for each DIE that may depend on those of other DIEs, and is computed once. A DIE gets
/// `fallback` if it is damaged, depends on itself, or is at the end of too long a chain.
template <typename T> class DieMemo {
public:
  DieMemo(const DieTable &dies, Report &report, T fallback)
      : values(dies.size(), unknown), report(report), fallback(fallback) {}

  template <typename Compute> T get(DieIndex die, Compute compute) {
    constexpr unsigned maxDepth = 500;
    if (values[die] != unknown)
      return values[die];
    if (depth == maxDepth)
      return fallback;
    values[die] = fallback;
    ++depth;
    try {
      values[die] = compute();
    } catch (const Error &error) {
      report.noteDamage(error.what());
    }
    --depth;
    return values[die];
  }

private:
  static constexpr T unknown = ~T();

  std::vector<T> values;
  Report &report;
  T fallback;
  unsigned depth = 0;
};

} // namespace dsymkit::sizes
