// A string section. Each distinct string belongs to the first unit that uses it, and each unit
// writes its own in order of first use, so that units work alone and read only their own input.
#pragma once

#include "strings/UnitStrings.h"
#include "support/Buffer.h"
#include "support/Workers.h"

namespace dsymkit {

class StringPool {
public:
  /// `lists` holds each unit's strings, with slots from `table`. The first goes at offset `start`.
  StringPool(const Workers &workers, std::vector<StringList> lists, const KeyTable &table,
             uint64_t start);

  /// Where the last string ends.
  uint64_t end() const { return total; }

  StringOffset offsetOf(Slot slot) const { return StringOffset(offsets[slot]); }
  std::span<const uint32_t> offsetsBySlot() const { return offsets; }
  /// Hands `write(offset, bytes)` all the strings that belong to `unit`, some at a time.
  void write(size_t unit, Buffer &scratch, llvm::function_ref<void(uint64_t, Bytes)> write) const;

private:
  /// By unit, the strings that belong to it.
  std::vector<StringList> lists;
  std::vector<uint64_t> unitStarts;
  std::vector<uint32_t> offsets;
  uint64_t total;
};

} // namespace dsymkit
