#include "contents/Coverage.h"

#include <algorithm>

namespace dsymkit::verify {
namespace {

/// The gaps between functions that are there to align the next one.
AddressSet findPadding(const CodeMap &code, const AddressSet &functionCode) {
  constexpr uint64_t maxAlignment = 256;
  std::vector<AddressRange> used(functionCode.ranges().begin(), functionCode.ranges().end());
  if (code.hasSymbolSizes)
    for (const FunctionSymbol &symbol : code.symbols)
      used.push_back(symbol.range);
  AddressSet gaps = code.compiledCode.without(AddressSet(std::move(used)));

  std::vector<AddressRange> padding;
  for (AddressRange gap : gaps.ranges()) {
    // A symbol of unknown size ends the padding.
    if (const FunctionSymbol *next = code.firstSymbolFrom(gap.low))
      gap.high = std::min(gap.high, next->range.low);
    if (gap.size() < std::min(maxAlignment, gap.high & -gap.high))
      padding.push_back(gap);
  }
  return AddressSet(std::move(padding));
}

std::string describeLargestSymbols(const CodeMap &code, const AddressSet &uncovered) {
  constexpr size_t maxNamed = 10;
  std::vector<std::pair<uint64_t, std::string_view>> sizes;
  for (const FunctionSymbol &symbol : code.symbols) {
    bool isAlias = &symbol != code.symbols.data() && (&symbol - 1)->range.low == symbol.range.low;
    if (uint64_t size = isAlias ? 0 : uncovered.countWithin(symbol.range))
      sizes.emplace_back(size, symbol.name);
  }
  std::ranges::sort(sizes, std::greater());
  sizes.resize(std::min(sizes.size(), maxNamed));
  std::string text;
  for (auto [size, name] : sizes)
    text += concat(text.empty() ? "; the largest symbols without are " : ", ", name, " (",
                   Counted{size, "byte", "bytes"}, ")");
  return text;
}

} // namespace

std::string Coverage::percent() const {
  auto tenths = uint64_t(1000.0 * double(coveredBytes) / double(codeBytes));
  return concat(tenths / 10, ".", tenths % 10, "%");
}

Coverage checkCoverage(const CodeMap &code, const AddressSet &functionCode,
                       const AddressSet &covered, double minimum, Findings &findings) {
  AddressSet counted = code.compiledCode.without(findPadding(code, functionCode));
  AddressSet uncovered = counted.without(covered);
  Coverage coverage{counted.size(), counted.size() - uncovered.size()};
  if (100.0 * double(coverage.coveredBytes) < minimum * double(coverage.codeBytes))
    findings.add(Check::Coverage, {}, "only ", coverage.percent(),
                 " of the code has a function and a line", describeLargestSymbols(code, uncovered));
  return coverage;
}

} // namespace dsymkit::verify
