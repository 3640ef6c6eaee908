#include "macho/SymbolTable.h"

namespace dsymkit {
namespace {

constexpr uint32_t batchSize = 2048;
// Offset 0 means no name, and offset 1 is the empty name.
constexpr uint64_t reservedNameBytes = 2;

} // namespace

template <typename Visit> void SymbolTable::forEachKept(size_t batch, Visit visit) const {
  for (uint32_t index = batches[batch].begin; index < batches[batch].end; ++index)
    if (Symbol symbol = binary->file().symbol(index); !isUndefined(symbol))
      visit(index, symbol);
}

SymbolTable::SymbolTable(const Workers &workers, const Binary *binary) : binary(binary) {
  if (!binary)
    return;
  recordSize = binary->file().architecture().is64Bit() ? sizeof(Symbol) : sizeof(macho::nlist);
  for (SymbolRange range : binary->ordinarySymbols())
    for (uint32_t begin = range.begin; begin < range.end; begin += batchSize)
      batches.push_back({begin, begin + std::min(batchSize, range.end - begin)});

  firstSymbols.resize(batches.size());
  names.resize(batches.size());
  KeyTable slots;
  workers.forEachWith<UnitStrings>(batches.size(), [&](size_t batch, UnitStrings &strings) {
    strings.reset(0);
    forEachKept(batch, [&](uint32_t index, const Symbol &symbol) {
      binary->file().prefetchNameAfter(index);
      strings.addView(binary->file().nameOf(symbol));
    });
    firstSymbols[batch] = strings.size();
    names[batch] = strings.finish(slots);
  });
  symbols = toStartOffsets(firstSymbols);
  auto lists = llvm::make_pointer_range(std::as_const(names));
  pool.emplace(workers, std::vector(lists.begin(), lists.end()), slots, reservedNameBytes);
}

void SymbolTable::write(const Workers &workers, FileRegion out) const {
  workers.forEachWith<Buffer>(batches.size(), [&](size_t batch, Buffer &scratch) {
    scratch.clear();
    auto name = names[batch].items.begin();
    forEachKept(batch, [&](uint32_t, Symbol symbol) {
      symbol.n_strx = pool->offsetOf(name++->slot).value;
      // The 32-bit record is the 64-bit one without the top of its last field.
      scratch.write(symbol);
      scratch.truncate(scratch.size() - (sizeof symbol - recordSize));
    });
    out.write(firstSymbols[batch] * recordSize, scratch.bytes());
    pool->write(batch, scratch,
                [&](uint64_t offset, Bytes bytes) { out.write(symbolsSize() + offset, bytes); });
  });
}

} // namespace dsymkit
