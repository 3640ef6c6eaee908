#include "macho/Binary.h"

#include <bitset>

namespace dsymkit {
namespace {

bool isOrWasExternal(const Symbol &symbol) {
  return symbol.n_type & (macho::N_EXT | macho::N_PEXT);
}

} // namespace

Binary::Binary(const MachOFile &file, const MappedFile *mapping) : machO(file), mapping(mapping) {
  // A named N_SO opens an object's stabs, and an unnamed one closes them.
  bool inObject = false;
  std::optional<size_t> openInput;
  uint32_t ordinaryBegin = 0;
  auto skipOrdinary = [&](uint32_t index) {
    if (!inObject && ordinaryBegin < index)
      ordinaryRanges.push_back({ordinaryBegin, index});
    ordinaryBegin = index + 1;
  };
  auto closeInput = [&](uint32_t index) {
    if (openInput)
      inputRanges[*openInput].end = index;
    openInput.reset();
  };

  for (uint32_t index = 0; index < file.symbolCount(); ++index) {
    Symbol symbol = file.symbol(index);
    // Checked here, so that a damaged binary is never blamed on an object.
    file.checkName(symbol);
    if (symbol.n_type == macho::N_SO) {
      skipOrdinary(index);
      inObject = !file.nameOf(symbol).empty();
      if (!inObject)
        closeInput(index);
    } else if (symbol.n_type == macho::N_OSO) {
      closeInput(index);
      openInput = inputRanges.size();
      inputRanges.push_back({index, index + 1});
    } else if (symbol.n_type == macho::N_AST || symbol.n_type == macho::N_LIB) {
      skipOrdinary(index);
      inputRanges.push_back({index, index + 1});
    } else if (symbol.n_type == macho::N_GSYM && symbol.n_value == 0) {
      globalStabs.push_back(index);
    }
  }
  closeInput(file.symbolCount());
  skipOrdinary(file.symbolCount());
}

template <typename Visit> void Binary::forEachDefinition(bool includesCode, Visit visit) const {
  std::bitset<256> skipped;
  size_t number = 0;
  for (const Segment &segment : machO.segments())
    for (const macho::section_64 &section : segment.sections)
      if (++number < skipped.size() && !includesCode)
        skipped[number] = section.flags & macho::S_ATTR_PURE_INSTRUCTIONS;

  for (SymbolRange range : ordinaryRanges)
    for (uint32_t index = range.begin; index < range.end; ++index)
      if (Symbol symbol = machO.symbol(index); isInSection(symbol) && !skipped[symbol.n_sect])
        visit(symbol);
}

const Binary::Definition *Binary::lookUp(NameTable &table, StringRef name) const {
  std::call_once(table.built, [&] {
    forEachDefinition(table.includesCode, [&](const Symbol &symbol) {
      Definition definition{symbol.n_value, isOrWasExternal(symbol), false};
      auto [entry, isNew] = table.definitions.try_emplace(machO.nameOf(symbol), definition);
      if (definition.isExternal)
        entry->second = definition;
      entry->second.isRepeated = !isNew;
    });
  });
  auto found = table.definitions.find(name);
  return found == table.definitions.end() ? nullptr : &found->second;
}

std::optional<uint64_t> Binary::address(StringRef name, Among among) const {
  const Definition *found = lookUp(among == All ? all : data, name);
  if (!found || (among == ExternalData && !found->isExternal))
    return std::nullopt;
  return found->address;
}

llvm::DenseMap<StringRef, std::vector<Symbol>> Binary::listNamesakes() const {
  llvm::DenseMap<StringRef, std::vector<Symbol>> namesakes;
  for (uint32_t stab : globalStabs)
    if (StringRef name = machO.nameOf(machO.symbol(stab));
        const Definition *found = lookUp(data, name))
      if (found->isRepeated)
        namesakes.try_emplace(name);
  if (namesakes.empty())
    return namesakes;
  std::vector<uint64_t> statics;
  for (uint32_t index = 0; index < machO.symbolCount(); ++index)
    if (Symbol stab = machO.symbol(index); stab.n_type == macho::N_STSYM)
      statics.push_back(stab.n_value);
  llvm::sort(statics);
  forEachDefinition(/*includesCode=*/false, [&](const Symbol &symbol) {
    if (auto found = namesakes.find(machO.nameOf(symbol));
        found != namesakes.end() &&
        (isOrWasExternal(symbol) || !llvm::binary_search(statics, symbol.n_value)))
      found->second.push_back(symbol);
  });
  return namesakes;
}

bool Binary::hasRoomAt(uint64_t begin, uint64_t end) const {
  std::call_once(sorted, [&] {
    for (const Segment &segment : machO.segments())
      for (const macho::section_64 &section : segment.sections)
        boundaries.insert(boundaries.end(), {section.addr, section.addr + section.size});
    for (uint32_t index = 0; index < machO.symbolCount(); ++index) {
      Symbol symbol = machO.symbol(index);
      bool isLabel = !isOrWasExternal(symbol) && machO.nameOf(symbol).starts_with_insensitive("l");
      if (isInSection(symbol) ? !isLabel : symbol.n_type == macho::N_FUN && symbol.n_sect != 0)
        boundaries.push_back(symbol.n_value);
    }
    llvm::sort(boundaries);
  });
  auto next = llvm::lower_bound(boundaries, begin);
  return next != boundaries.end() && *next >= end;
}

} // namespace dsymkit
