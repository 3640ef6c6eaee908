#include "contents/Coverage.h"

#include <algorithm>
#include <unordered_set>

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

/// On x86, Mach-O compilers put a function's jump tables after it, in the same section. A dSYM does
/// not mark them as data, so they are known as what lies between a function and the next symbol.
/// The limit keeps a library whose symbols were stripped from passing for a table.
AddressSet findJumpTables(const CodeMap &code, const DescribedCode &described) {
  constexpr uint64_t smallTableSize = 4096;
  constexpr uint64_t maxTableBytesPerCodeByte = 4;
  if (!code.hasJumpTablesInCode)
    return {};
  std::vector<AddressRange> tables;
  AddressSet gaps = code.compiledCode.without(described.functions);
  for (AddressRange gap : gaps.ranges()) {
    std::span<const AddressRange> before = described.functions.touchedBy({gap.low - 1, gap.low});
    if (const FunctionSymbol *next = code.firstSymbolFrom(gap.low))
      gap.high = std::min(gap.high, next->range.low);
    if (!before.empty() && !described.rows.contains(gap.low) &&
        gap.size() <= std::max(smallTableSize, maxTableBytesPerCodeByte * before.front().size()))
      tables.push_back(gap);
  }
  return AddressSet(std::move(tables));
}

/// When swiftc merges functions, neither the merged body nor the stubs that call it keep a DIE. The
/// end of a mangled name still tells a merged body, a thunk or a value witness from written code.
bool isGeneratedBySwift(std::string_view name) {
  constexpr auto suffixes =
      std::to_array<std::string_view>({"Tm", "TA", "TR", "TW", "To", "wCP", "wca", "wcp", "wet",
                                       "wst", "wta", "wtk", "wug", "wui", "wup", "wxx"});
  if (name.starts_with("_T")) // before Swift 4
    return name.ends_with("_merged");
  if (name.starts_with("objectdestroy"))
    return name.ends_with("Tm");
  name = name.substr(0, name.find('.')); // LLVM numbers the copies of a local symbol
  return name.starts_with("$s") && std::ranges::any_of(suffixes, [&](std::string_view suffix) {
           return name.ends_with(suffix);
         });
}

/// Whether a compiler or a linker reserves this name for code that it makes up, and that may have
/// no DIE: outlined and merged instructions, helpers, and branches that extend a call's reach.
bool isGeneratedName(std::string_view name) {
  auto startsName = [&](std::string_view prefix) { return name.starts_with(prefix); };
  constexpr auto prefixes = std::to_array<std::string_view>(
      {"OUTLINED_FUNCTION_", "__clang_call_terminate", "__llvm_retpoline_", "__x86.get_pc_thunk.",
       "__swift_instantiateConcreteTypeFromMangledName", "__swift_instantiateGenericMetadata",
       "__swift_memcpy", "__swift_noop_", "__AArch64ADRPThunk_", "__AArch64AbsLongThunk_"});
  return std::ranges::any_of(prefixes, startsName) || isGeneratedBySwift(name) ||
         name.ends_with(".cfi_jt") || name.ends_with(".island");
}

/// With -fsanitize=cfi, `f` names an entry of a jump table, and the function becomes `f.cfi`.
AddressSet findGeneratedSymbols(const CodeMap &code) {
  constexpr std::string_view cfiSuffix = ".cfi";
  std::unordered_set<std::string_view> jumpTableEntries;
  for (const FunctionSymbol &symbol : code.symbols)
    if (symbol.name.ends_with(cfiSuffix))
      jumpTableEntries.insert(symbol.name.substr(0, symbol.name.size() - cfiSuffix.size()));
  std::vector<AddressRange> generated;
  for (const FunctionSymbol &symbol : code.symbols)
    if (isGeneratedName(symbol.name) ||
        (!jumpTableEntries.empty() && jumpTableEntries.contains(symbol.name)))
      generated.push_back(symbol.range);
  return AddressSet(std::move(generated));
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

Coverage checkCoverage(const CodeMap &code, const DescribedCode &described, double minimum,
                       Findings &findings) {
  AddressSet uncovered = code.compiledCode.without(described.covered)
                             .without(findPadding(code, described.functions))
                             .without(findJumpTables(code, described))
                             .without(findGeneratedSymbols(code))
                             .without(described.generated);
  uint64_t coveredBytes = code.compiledCode.intersection(described.covered).size();
  Coverage coverage{coveredBytes + uncovered.size(), coveredBytes};
  for (const FunctionSymbol &symbol : code.symbols) {
    coverage.hasSwiftRuntime |= symbol.name.starts_with("_ZN5swift");
    coverage.hasHiddenNames |= symbol.name.starts_with("_hidden#");
  }
  if (100.0 * double(coverage.coveredBytes) < minimum * double(coverage.codeBytes))
    findings.add(Check::Coverage, {}, "only ", coverage.percent(),
                 " of the code has a function and a line", describeLargestSymbols(code, uncovered));
  return coverage;
}

} // namespace dsymkit::verify
