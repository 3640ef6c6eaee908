#include "select/CodeMap.h"

#include "dwarf/Lists.h"
#include "support/Sort.h"

#include <numeric>

namespace dsymkit {

void CodeMap::finish() {
  sortByKey(std::span(ranges), [](const CodeRange &range) { return range.begin; });
  ranges.erase(llvm::unique(ranges, [](auto &a, auto &b) { return a.begin == b.begin; }),
               ranges.end());
  if (ranges.empty())
    return;
  binShift = std::bit_width((ranges.back().begin - ranges.front().begin) / (ranges.size() + 1));
  binStarts.resize(binOf(ranges.back().begin) + 2);
  for (const CodeRange &range : ranges)
    ++binStarts[binOf(range.begin) + 1];
  std::partial_sum(binStarts.begin(), binStarts.end(), binStarts.begin());
}

bool CodeLocator::addLiveCode(const Die &die, CodeMap &code) {
  bool isLive = false;
  for (auto [begin, end] : codeRangesOf(die)) {
    const MapSymbol *symbol = object.addresses.find(begin);
    symbol = symbol ? symbol : symbolAround(begin);
    if (!symbol)
      continue;
    CodeRange range{begin, end, symbol->linkedAddress - *symbol->objectAddress};
    uint64_t symbolEnd = *symbol->objectAddress + symbol->size;
    // A second entry point also ends a symbol early, but the code goes on after it.
    range.isThunk = symbol->size != 0 && symbolEnd < end && !hasSymbolAt(symbolEnd);
    if (range.isThunk || die.tag() == DW_TAG_label)
      range.end = symbolEnd;
    code.add(range);
    isLive = true;
  }
  return isLive;
}

const MapSymbol *CodeLocator::symbolAround(uint64_t address) {
  if (liveSymbols.empty()) {
    for (const MapSymbol &symbol : object.addresses.all())
      liveSymbols.push_back(&symbol);
    llvm::sort(liveSymbols, [](auto *a, auto *b) {
      return std::tie(a->objectAddress, a) < std::tie(b->objectAddress, b);
    });
  }
  auto next = llvm::partition_point(
      liveSymbols, [&](const MapSymbol *symbol) { return *symbol->objectAddress <= address; });
  if (next == liveSymbols.begin() || address - *next[-1]->objectAddress >= next[-1]->size)
    return nullptr;
  return next[-1];
}

bool CodeLocator::hasSymbolAt(uint64_t address) {
  if (symbolAddresses.empty()) {
    for (uint32_t index = 0; index < object.file->symbolCount(); ++index)
      if (Symbol symbol = object.file->symbol(index); isInSection(symbol))
        symbolAddresses.push_back(symbol.n_value);
    llvm::sort(symbolAddresses);
  }
  return llvm::binary_search(symbolAddresses, address);
}

} // namespace dsymkit
