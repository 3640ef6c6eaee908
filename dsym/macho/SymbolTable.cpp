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
      visit(symbol);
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
  names.resize(batches.size());
  // Only local symbols can have one name. To share names across batches too would slow a large link
  // by 3%, and save a thousandth of its dSYM.
  using Offsets = llvm::DenseMap<StringRef, uint32_t>;
  workers.forEachWith<Offsets>(batches.size(), [&](size_t batch, Offsets &locals) {
    locals.clear();
    std::vector<Name> own;
    own.reserve(batches[batch].end - batches[batch].begin);
    uint64_t size = 0;
    forEachKept(batch, [&](const Symbol &symbol) {
      StringRef name = binary->file().nameOf(symbol);
      bool isLocal = !(symbol.n_type & (macho::N_EXT | macho::N_PEXT));
      uint32_t offset = isLocal ? locals.try_emplace(name, size).first->second : size;
      own.push_back({offset, uint32_t(name.size())});
      size += offset == uint32_t(size) ? name.size() + 1 : 0;
    });
    firstSymbols[batch] = own.size();
    firstNames[batch] = size;
    names[batch] = std::move(own);
  });
  symbols = toStartOffsets(firstSymbols);
  nameBytes = reservedNameBytes + toStartOffsets(firstNames);
}

void SymbolTable::write(const Workers &workers, FileRegion out) const {
  struct Scratch {
    Buffer records, texts;
  };
  workers.forEachWith<Scratch>(batches.size(), [&](size_t batch, Scratch &scratch) {
    auto &[records, texts] = scratch;
    records.clear();
    texts.clear();
    uint64_t firstName = reservedNameBytes + firstNames[batch];
    auto name = names[batch].begin();
    forEachKept(batch, [&](Symbol symbol) {
      auto [offset, size] = *name++;
      if (offset == texts.size())
        texts.string(asText(binary->file().symbolNames().subspan(symbol.n_strx, size)));
      symbol.n_strx = firstName + offset;
      // The 32-bit record is the 64-bit one without the top of its last field.
      records.write(symbol);
      records.truncate(records.size() - (sizeof symbol - recordSize));
    });
    out.write(firstSymbols[batch] * recordSize, records.bytes());
    out.write(symbolsSize() + firstName, texts.bytes());
  });
}

} // namespace dsymkit
