#include "input/Atoms.h"

namespace dsymkit {

std::optional<CodeRange> Atoms::liveCode(AddressRange range, bool isLabel) const {
  const MapSymbol *symbol = addresses.around(range.begin);
  if (!symbol)
    return std::nullopt;
  CodeRange code{range.begin, range.end, symbol->linkedAddress - *symbol->objectAddress};
  uint64_t symbolEnd = *symbol->objectAddress + symbol->size;
  if (isLabel) {
    code.end = symbolEnd;
    extend(code);
  } else if (symbol->size != 0 && symbolEnd < range.end) {
    trim(code, symbolEnd);
  }
  return code;
}

std::vector<CodeRange> Atoms::liveSymbolsIn(AddressRange range) const {
  std::vector<CodeRange> code;
  for (const Atom &atom : atomsFrom(range.begin)) {
    if (atom.begin >= range.end)
      break;
    if (addresses.find(atom.begin))
      code.push_back(*liveCode({atom.begin, atom.begin}, /*isLabel=*/true));
  }
  return code;
}

std::span<const Atoms::Atom> Atoms::atomsFrom(uint64_t address) const {
  std::call_once(sorted, [&] {
    bool hasAtoms =
        load<macho::mach_header>(file->bytes().data()).flags & macho::MH_SUBSECTIONS_VIA_SYMBOLS;
    std::vector<Atom> bySymbol;
    for (uint32_t index = 0; index < file->symbolCount(); ++index) {
      Symbol symbol = file->symbol(index);
      const auto *section = isInSection(symbol) ? file->sectionNumbered(symbol.n_sect) : nullptr;
      if (section && symbol.n_value < section->addr + section->size)
        bySymbol.push_back({symbol.n_value, section->addr + section->size,
                            hasAtoms && !(symbol.n_desc & macho::N_ALT_ENTRY),
                            bool(symbol.n_type & macho::N_EXT), section});
    }
    llvm::sort(bySymbol, [](const Atom &a, const Atom &b) { return a.begin < b.begin; });
    for (const Atom &atom : bySymbol) {
      if (!atoms.empty() && atoms.back().begin == atom.begin) {
        atoms.back().movesAlone |= atom.movesAlone;
        atoms.back().isExternal |= atom.isExternal;
        continue;
      }
      if (!atoms.empty())
        atoms.back().end = std::min(atoms.back().end, atom.begin);
      atoms.push_back(atom);
    }
  });
  return {std::ranges::lower_bound(atoms, address, {}, &Atom::begin), atoms.end()};
}

std::span<const uint64_t> Atoms::relocatedFields() const {
  std::call_once(relocationsSorted, [&] {
    for (const Segment &segment : file->segments())
      for (const macho::section_64 &section : segment.sections) {
        if (section.nreloc == 0 || section.flags & macho::S_ATTR_DEBUG)
          continue;
        Cursor records({"the relocations", file->bytes()}, section.reloff);
        for (uint32_t i = 0; i < section.nreloc; ++i) {
          uint32_t first = uint32_t(records.u64());
          relocated.push_back(section.addr +
                              (first & macho::R_SCATTERED ? first & 0xffffff : first));
        }
      }
    llvm::sort(relocated);
  });
  return relocated;
}

bool Atoms::hasSameBytes(uint64_t address, uint64_t linkedAddress) const {
  std::span<const Atom> rest = atomsFrom(address);
  if (rest.empty() || rest.front().begin != address || !binary)
    return false;
  const Atom &atom = rest.front();
  Bytes own = file->bytesAt(address), linked = binary->file().bytesAt(linkedAddress);
  // Zeros may take no room in a file.
  auto byteOf = [](Bytes bytes, uint64_t i) { return i < bytes.size() ? bytes[i] : 0; };
  // An x86 linker may also rewrite the operation before a field.
  constexpr uint64_t longestOperation = 3, longestField = 8, mostCompared = 256;
  std::span<const uint64_t> fields = relocatedFields();
  for (uint64_t i = 0; i < std::min(atom.end - address, mostCompared); ++i) {
    if (byteOf(own, i) == byteOf(linked, i))
      continue;
    auto field = llvm::lower_bound(fields, address + i - std::min(i, longestField - 1));
    if (field == fields.end() || *field >= std::min(atom.end, address + i + longestOperation + 1))
      return false;
  }
  return true;
}

/// A linker writes no stab for a label that starts with `l`, such as `loop`, and under -x for no
/// local one. Such an atom was kept if the program has it behind the atom before.
bool Atoms::followsWithoutStab(const Atom &atom, uint64_t shift) const {
  return !atom.isExternal && atom.begin != atom.section->addr && !addresses.find(atom.begin) &&
         hasSameBytes(atom.begin, atom.begin + shift) &&
         binary->hasRoomAt(atom.begin + shift, atom.end + shift);
}

void Atoms::extend(CodeRange &label) const {
  for (const Atom &atom : atomsFrom(label.end)) {
    if (atom.begin != label.end || !followsWithoutStab(atom, label.shift))
      break;
    label.end = atom.end;
  }
}

/// A symbol ends before its function does if the function was folded into a jump, or if another
/// symbol lies inside it. The code goes on for as long as the atoms after it moved along.
void Atoms::trim(CodeRange &range, uint64_t symbolEnd) const {
  std::span<const Atom> rest = atomsFrom(symbolEnd);
  if (rest.empty() || rest.front().begin != symbolEnd) {
    range.end = symbolEnd;
    range.extent = CodeRange::Thunk;
    return;
  }
  for (const Atom &atom : rest) {
    if (atom.begin >= range.end)
      break;
    const MapSymbol *symbol = addresses.find(atom.begin);
    bool follows = !atom.movesAlone || (symbol ? symbol->linkedAddress == atom.begin + range.shift
                                               : followsWithoutStab(atom, range.shift));
    if (!follows) {
      range.end = atom.begin;
      range.extent = CodeRange::CutShort;
    }
  }
}

} // namespace dsymkit
