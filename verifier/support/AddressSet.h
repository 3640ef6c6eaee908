// Ranges of addresses, and sets of them.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace dsymkit::verify {

/// From `low` up to, but not including, `high`.
struct AddressRange {
  uint64_t low = 0;
  uint64_t high = 0;

  uint64_t size() const { return high - low; }
  auto operator<=>(const AddressRange &) const = default;
};

/// Prints as [0x10, 0x20).
void appendTo(std::string &out, AddressRange range);

class AddressSet {
public:
  AddressSet() = default;
  /// The ranges may be in any order, and may overlap or be empty.
  explicit AddressSet(std::vector<AddressRange> ranges);

  /// In order, and with a gap between any two.
  std::span<const AddressRange> ranges() const { return disjoint; }
  bool empty() const { return disjoint.empty(); }
  uint64_t size() const;

  bool contains(uint64_t address) const { return covers({address, address + 1}); }
  bool covers(AddressRange range) const;
  bool intersects(AddressRange range) const { return !touchedBy(range).empty(); }
  /// The ranges that share an address with `range`.
  std::span<const AddressRange> touchedBy(AddressRange range) const;
  /// How many addresses of `range` are in the set.
  uint64_t countWithin(AddressRange range) const;

  AddressSet intersection(const AddressSet &other) const;
  AddressSet without(const AddressSet &other) const;

private:
  std::vector<AddressRange> disjoint;
};

} // namespace dsymkit::verify
