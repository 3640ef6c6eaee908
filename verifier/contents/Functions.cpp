// A function and its symbol often differ for good reasons. gcc describes `f.part.0` as `f`, a weak
// `f` that lost keeps its code but not its symbol, and a static `open` may have no symbol while
// libc's has no DWARF. So a function is misplaced only if all of this holds: no symbol at its start
// resembles its name, its code belongs to some other symbol, and a symbol of exactly its name
// stands elsewhere, where no function of that name is.

#include "contents/Functions.h"

#include <dwarf.h>

#include <algorithm>

namespace dsymkit::verify {
namespace {

template <typename... Parts>
void report(Findings &findings, Check check, const Function &function, const Parts &...message) {
  findings.addLazily(check, [&] {
    return describeAt(*function.die.unit, function.die->offset, 0, concat(message...));
  });
}

std::string_view symbolNameOf(const Function &function) {
  DieNames names = namesOf(function.die);
  return names.linkageName ? names.linkageName : names.name ? names.name : "";
}

class SymbolChecker {
public:
  SymbolChecker(const CodeMap &code, const AddressSet &functionCode, Findings &findings)
      : code(code), functionCode(functionCode), findings(findings), isClaimed(code.symbols.size()) {
  }

  void match(const Function &function) {
    std::string_view name = symbolNameOf(function);
    if (name.empty() || function.pieces.front().low == 0)
      return;
    bool isPlaced = false;
    for (AddressRange piece : function.pieces) {
      std::span<const FunctionSymbol> aliases = code.symbolsAt(piece.low);
      auto own = std::ranges::lower_bound(aliases, name, {}, &FunctionSymbol::name);
      if (own != aliases.end() && own->name == name) {
        isClaimed[&*own - code.symbols.data()] = isPlaced = true;
        if (code.hasSymbolSizes && function.pieces.size() == 1)
          checkSize(function, *own);
      }
      isPlaced = isPlaced || resembles(aliases, name);
    }
    if (!isPlaced)
      suspects.emplace_back(&function, name);
  }

  void reportMisplaced() {
    std::unordered_map<std::string_view, const FunctionSymbol *> unclaimed;
    for (auto [function, name] : suspects)
      unclaimed.emplace(name, nullptr);
    std::vector<AddressRange> extents;
    for (size_t i = 0; i < code.symbols.size() && !suspects.empty(); ++i) {
      const FunctionSymbol &symbol = code.symbols[i];
      extents.push_back(symbol.range);
      // Folding may leave one branch under the name of a function whose body is elsewhere.
      constexpr uint64_t thunkSize = 4;
      bool isThunk = !code.hasSymbolSizes && symbol.range.size() <= thunkSize;
      auto wanted = unclaimed.find(symbol.name);
      if (wanted != unclaimed.end() && !isClaimed[i] && !symbol.isResolver && !isThunk)
        wanted->second = &symbol;
    }
    AddressSet symbolCode(std::move(extents));
    for (auto [function, name] : suspects) {
      const FunctionSymbol *symbol = unclaimed[name];
      AddressRange first = function->pieces.front();
      if (symbol && (function->mayBeDiscarded ? !functionCode.contains(symbol->range.low)
                                              : symbolCode.intersects(first)))
        report(findings, Check::SymbolMismatch, *function, "the function starts at ",
               Hex{first.low}, ", but its symbol at ", Hex{symbol->range.low});
    }
  }

private:
  static bool resembles(std::span<const FunctionSymbol> aliases, std::string_view name) {
    constexpr size_t foldedCount = 64; // so many are there only because they were folded
    return aliases.size() >= foldedCount ||
           std::ranges::any_of(aliases, [&](const FunctionSymbol &alias) {
             return alias.name.find(name) != std::string_view::npos;
           });
  }

  void checkSize(const Function &function, const FunctionSymbol &symbol) {
    // A symbol may also count a literal pool or a traceback table.
    constexpr uint64_t slack = 32;
    AddressRange own = function.pieces.front();
    AddressRange tail{own.high, symbol.range.high};
    bool isShort = tail.low < tail.high && tail.size() > slack && !functionCode.intersects(tail);
    const FunctionSymbol *next = code.firstSymbolFrom(symbol.range.high);
    bool isLong =
        symbol.range.size() != 0 && next && next->range.low < own.high && next->range.size() != 0;
    if (isShort || isLong)
      report(findings, Check::SymbolMismatch, function, "the function is at ", own,
             ", but its symbol at ", symbol.range);
  }

  const CodeMap &code;
  const AddressSet &functionCode;
  Findings &findings;
  std::vector<bool> isClaimed; // a function of its name starts there
  std::vector<std::pair<const Function *, std::string_view>> suspects;
};

} // namespace

void checkOverlaps(std::span<const UnitFacts> units, Findings &findings) {
  struct Piece {
    AddressRange range;
    const Function *function;
  };
  std::vector<Piece> pieces;
  for (const UnitFacts &facts : units)
    for (const Function &function : facts.functions)
      // In assembly, one function may have several entry points.
      if (!function.mayBeDiscarded && function.die.unit->language != DW_LANG_Mips_Assembler)
        for (AddressRange range : function.pieces)
          if (range.low != 0)
            pieces.push_back({range, &function});
  std::ranges::sort(pieces, {}, &Piece::range);

  const Piece *longest = nullptr; // of those so far, the one that ends last
  for (const Piece &piece : pieces) {
    bool overlaps = longest && piece.range.low < longest->range.high;
    bool isFolded = overlaps && piece.range == (&piece - 1)->range;
    if (overlaps && !isFolded && piece.function != longest->function)
      findings.addLazily(Check::FunctionOverlap, [&] {
        DieRef die = piece.function->die;
        return describeAt(*die.unit, die->offset, 0,
                          concat(piece.range, " overlaps ", qualifiedName(longest->function->die),
                                 " at ", longest->range));
      });
    if (!longest || piece.range.high > longest->range.high)
      longest = &piece;
  }
}

void checkSymbols(std::span<const UnitFacts> units, const CodeMap &code,
                  const AddressSet &functionCode, Findings &findings) {
  SymbolChecker checker(code, functionCode, findings);
  for (const UnitFacts &facts : units)
    for (const Function &function : facts.functions)
      checker.match(function);
  checker.reportMisplaced();
}

} // namespace dsymkit::verify
