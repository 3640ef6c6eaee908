#include "macho/Binary.h"

#include <bitset>

namespace dsymkit {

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
    }
  }
  closeInput(file.symbolCount());
  skipOrdinary(file.symbolCount());
}

void Binary::build(NameTable &table) const {
  std::bitset<256> skipped;
  size_t number = 0;
  for (const Segment &segment : machO.segments())
    for (const macho::section_64 &section : segment.sections)
      if (++number < skipped.size() && !table.includesCode)
        skipped[number] = section.flags & macho::S_ATTR_PURE_INSTRUCTIONS;

  for (SymbolRange range : ordinaryRanges) {
    for (uint32_t index = range.begin; index < range.end; ++index) {
      Symbol symbol = machO.symbol(index);
      if (!isInSection(symbol) || skipped[symbol.n_sect])
        continue;
      // An external definition beats a local one of the same name.
      auto entry = table.addresses.try_emplace(machO.nameOf(symbol), symbol.n_value).first;
      if (symbol.n_type & (macho::N_EXT | macho::N_PEXT))
        entry->second = symbol.n_value;
    }
  }
}

std::optional<uint64_t> Binary::lookUp(NameTable &table, StringRef name) const {
  std::call_once(table.built, [&] { build(table); });
  auto found = table.addresses.find(name);
  return found == table.addresses.end() ? std::nullopt : std::optional(found->second);
}

} // namespace dsymkit
