// An object's debug info holds the addresses that its symbols had before linking. An address is
// live if the debug map has a symbol there, and moves as that symbol moved.

#pragma once

#include "macho/DebugMap.h"
#include "support/Bins.h"
#include "support/Sort.h"

namespace dsymkit {

/// DIEs name their addresses nearly in order, so a sorted list stays in cache where a hash table
/// would not.
class AddressMap {
public:
  /// It takes time for all that the map holds. A symbol without an object address is never found.
  void add(std::vector<MapSymbol> more) {
    symbols.empty() ? symbols.swap(more) : llvm::append_range(symbols, more);
    starts.clear();
    starts.reserve(symbols.size());
    for (auto [number, symbol] : llvm::enumerate(symbols))
      if (symbol.objectAddress)
        starts.push_back({*symbol.objectAddress, symbol.size, uint32_t(number)});
    sortByKey(std::span(starts), addressOf);
    bins = Bins(starts, addressOf);
  }

  /// Null unless a live symbol starts there.
  const MapSymbol *find(uint64_t address) const {
    const Start *start = lastThrough(address);
    return start && start->address == address ? &symbols[start->symbol] : nullptr;
  }
  /// Likewise, but it may also start before and reach there.
  const MapSymbol *around(uint64_t address) const {
    const Start *start = lastThrough(address);
    return start && address - start->address < std::max(start->size, 1U) ? &symbols[start->symbol]
                                                                         : nullptr;
  }

  std::span<const MapSymbol> all() const { return symbols; }

private:
  /// Of several names for one address, some may lack the size. The last in this order counts.
  struct Start {
    uint64_t address;
    uint32_t size, symbol;

    auto operator<=>(const Start &) const = default;
  };
  static constexpr auto addressOf = [](const Start &start) { return start.address; };

  const Start *lastThrough(uint64_t address) const {
    size_t count = bins.countThrough(starts, addressOf, address);
    return count ? &starts[count - 1] : nullptr;
  }

  std::vector<MapSymbol> symbols;
  std::vector<Start> starts;
  Bins bins;
};

} // namespace dsymkit
