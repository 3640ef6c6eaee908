#include "input/Atoms.h"

namespace dsymkit {

std::optional<CodeRange> Atoms::liveCode(AddressRange range, bool isLabel) const {
  const MapSymbol *symbol = addresses.find(range.begin);
  symbol = symbol ? symbol : liveSymbolAround(range.begin);
  if (!symbol)
    return std::nullopt;
  CodeRange code{range.begin, range.end, symbol->linkedAddress - *symbol->objectAddress};
  uint64_t symbolEnd = *symbol->objectAddress + symbol->size;
  if (isLabel)
    code.end = symbolEnd;
  else if (symbol->size != 0 && symbolEnd < range.end)
    trim(code, symbolEnd);
  return code;
}

void Atoms::sortSymbols() const {
  std::call_once(sorted, [&] {
    for (const MapSymbol &symbol : addresses.all())
      liveSymbols.push_back(&symbol);
    llvm::sort(liveSymbols, [](auto *a, auto *b) {
      return std::tie(a->objectAddress, a) < std::tie(b->objectAddress, b);
    });
    bool hasAtoms =
        load<macho::mach_header>(file->bytes().data()).flags & macho::MH_SUBSECTIONS_VIA_SYMBOLS;
    for (uint32_t index = 0; index < file->symbolCount(); ++index)
      if (Symbol symbol = file->symbol(index); isInSection(symbol))
        boundaries.push_back({symbol.n_value, hasAtoms && !(symbol.n_desc & macho::N_ALT_ENTRY)});
    llvm::sort(boundaries);
  });
}

const MapSymbol *Atoms::liveSymbolAround(uint64_t address) const {
  sortSymbols();
  auto next = llvm::partition_point(
      liveSymbols, [&](const MapSymbol *symbol) { return *symbol->objectAddress <= address; });
  if (next == liveSymbols.begin() || address - *next[-1]->objectAddress >= next[-1]->size)
    return nullptr;
  return next[-1];
}

/// A symbol ends before its function does if the function was folded into a jump, or if another
/// symbol lies inside it. The code goes on for as long as the atoms after it moved along.
void Atoms::trim(CodeRange &range, uint64_t symbolEnd) const {
  sortSymbols();
  auto next = llvm::lower_bound(boundaries, Boundary{symbolEnd, false});
  if (next == boundaries.end() || next->address != symbolEnd) {
    range.end = symbolEnd;
    range.extent = CodeRange::Thunk;
    return;
  }
  for (; next != boundaries.end() && next->address < range.end; ++next) {
    const MapSymbol *symbol = addresses.find(next->address);
    if (next->startsAtom && (!symbol || symbol->linkedAddress != next->address + range.shift)) {
      range.end = next->address;
      range.extent = CodeRange::CutShort;
    }
  }
}

} // namespace dsymkit
