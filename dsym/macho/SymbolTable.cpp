#include "macho/SymbolTable.h"

#include "support/Buffer.h"

namespace dsymkit {
namespace {

constexpr uint32_t batchSize = 2048;
// Offset 0 means no name, and offset 1 is the empty name.
constexpr uint64_t reservedNameBytes = 2;

} // namespace

template <typename Visit> void SymbolTable::forEachKept(size_t batch, Visit visit) const {
  const MachOFile &file = binary->file();
  for (uint32_t index = batches[batch].begin; index < batches[batch].end; ++index) {
    file.prefetchNameAfter(index);
    if (Symbol symbol = file.symbol(index); !isUndefined(symbol))
      visit(symbol, file.nameOf(symbol));
  }
}

SymbolTable::SymbolTable(const Workers &workers, const Binary *binary) : binary(binary) {
  if (!binary)
    return;
  recordSize = binary->file().architecture().is64Bit() ? sizeof(Symbol) : sizeof(macho::nlist);
  for (SymbolRange range : binary->ordinarySymbols())
    for (uint32_t begin = range.begin; begin < range.end; begin += batchSize)
      batches.push_back({begin, begin + std::min(batchSize, range.end - begin)});

  firstSymbols.resize(batches.size());
  firstNames.resize(batches.size());
  workers.forEach(batches.size(), [&](size_t batch) {
    uint64_t count = 0;
    uint64_t size = 0;
    forEachKept(batch, [&](const Symbol &, StringRef name) {
      ++count;
      size += name.size() + 1;
    });
    firstSymbols[batch] = count;
    firstNames[batch] = size;
  });
  symbols = toStartOffsets(firstSymbols);
  nameBytes = reservedNameBytes + toStartOffsets(firstNames);
}

void SymbolTable::write(const Workers &workers, FileRegion out) const {
  struct Scratch {
    Buffer records, names;
  };
  workers.forEachWith<Scratch>(batches.size(), [&](size_t batch, Scratch &scratch) {
    auto &[records, names] = scratch;
    records.clear();
    names.clear();
    uint64_t firstName = reservedNameBytes + firstNames[batch];
    forEachKept(batch, [&](Symbol symbol, StringRef name) {
      symbol.n_strx = firstName + names.size();
      names.string(name);
      // The 32-bit record is the 64-bit one without the top of its last field.
      records.write(symbol);
      records.truncate(records.size() - (sizeof symbol - recordSize));
    });
    out.write(firstSymbols[batch] * recordSize, records.bytes());
    out.write(symbolsSize() + firstName, names.bytes());
  });
}

} // namespace dsymkit
