#pragma once

#include "dwarf/DieNames.h"
#include "support/IntegerMap.h"
#include "support/KeyTable.h"
#include "support/PrefixMap.h"

#include "llvm/Support/Allocator.h"

namespace dsymkit {

/// Numbers the strings of one unit, from 0 in order of first use.
using StringId = uint32_t;
constexpr StringId noString = ~0U;

/// The strings that one unit uses, as views into the input.
struct StringList {
  struct Item {
    const char *data;
    uint32_t size;
    Slot slot;

    StringRef text() const { return {data, size}; }
  };

  std::vector<Item> items;
  /// Holds the few strings that are in no input.
  llvm::BumpPtrAllocator copies;
};

/// Collects a unit's strings. One that the unit uses many times is measured and hashed once.
class UnitStrings {
public:
  [[gnu::always_inline]] StringId add(const Unit &unit, const Value &value) {
    if (isIndexed(unit, value) && byIndex[value.number] != noString)
      return byIndex[value.number];
    return addUnknown(unit, *value.spec, value.number, value.data);
  }
  StringId add(const StringValue &string) {
    return string ? add(*string.unit, string.value) : noString;
  }

  /// All calls for one unit must pass the same section.
  StringId addAt(const Section &section, uint64_t offset) {
    return byOffset.findOrAdd(offset, [&] { return addInput(Cursor(section, offset).string()); });
  }

  /// `text` must outlive the link.
  StringId addView(StringRef text) { return add(text, Key::of(asBytes(text))); }
  /// Like addView(), for text that may have paths in it that are yet to be mapped.
  StringId addInput(StringRef text) { return prefixMap ? addMapped(text) : addView(text); }
  StringId addCopy(StringRef text) { return addView(text.copy(list.copies)); }

  size_t size() const { return keys.size(); }
  StringRef text(StringId id) const { return list.items[id].text(); }
  bool equal(StringId a, StringId b) const { return keys[a] == keys[b]; }

  /// Forgets the last unit, and prepares for about `expected` strings.
  void reset(size_t expected);
  /// After reset(): looks up this DWARF 5 unit's strings by their index, which needs no hashing.
  void expectIndexesOf(const Unit &unit);
  /// Gives each string its slot in `table`.
  StringList finish(KeyTable &table);

  /// Null if no path is mapped.
  const PrefixMap *prefixMap = nullptr;

private:
  StringId add(StringRef text, Key key) {
    list.items.push_back({text.data(), uint32_t(text.size()), noSlot});
    keys.push_back(key);
    // A compiler pools its strings in the order of their first use.
    prefetchText(text.end() + 192);
    return keys.size() - 1;
  }
  bool isIndexed(const Unit &unit, const Value &value) const {
    return &unit == indexedUnit && isStringIndex(value.spec->form) && value.number < byIndex.size();
  }
  StringId addMapped(StringRef text);
  /// Takes a Value in parts, which lets the caller keep it in registers.
  StringId addUnknown(const Unit &unit, const AttributeSpec &spec, uint64_t number,
                      const uint8_t *data);

  StringList list;
  std::vector<Key> keys;
  IntegerMap byOffset;
  const Unit *indexedUnit = nullptr;
  std::vector<StringId> byIndex;
};

} // namespace dsymkit
