#include "input/Namesakes.h"

namespace dsymkit {
namespace {

/// The object's external symbols, by address.
std::vector<Symbol> listGlobals(const MachOFile &object) {
  std::vector<Symbol> globals;
  for (uint32_t index = 0; index < object.symbolCount(); ++index)
    if (Symbol symbol = object.symbol(index); isInSection(symbol) && symbol.n_type & macho::N_EXT)
      globals.push_back(symbol);
  std::ranges::sort(globals, {}, &Symbol::n_value);
  return globals;
}

StringRef sectionNameOf(const Symbol &symbol, const MachOFile &file) {
  const macho::section_64 *section = file.sectionNumbered(symbol.n_sect);
  return section ? fixedName(section->sectname) : StringRef();
}

std::optional<uint64_t> choose(std::span<const Symbol> namesakes, const Symbol &own,
                               const MachOFile &object, const Binary &binary, const Atoms &atoms) {
  // Each of them has an object that looks at them all, which must not take quadratic time.
  constexpr size_t mostNamesakes = 64;
  if (namesakes.size() > mostNamesakes)
    return std::nullopt;
  std::vector<Symbol> left(namesakes.begin(), namesakes.end());
  // A linker may rename a section or hide a symbol, so a test that all fail says nothing.
  auto prefer = [&](auto agrees) {
    if (left.size() > 1 && llvm::any_of(left, agrees))
      std::erase_if(left, std::not_fn(agrees));
  };
  prefer([&](const Symbol &each) {
    return sectionNameOf(each, binary.file()) == sectionNameOf(own, object);
  });
  prefer([&](const Symbol &each) { return atoms.hasSameBytes(own.n_value, each.n_value); });
  prefer([&](const Symbol &each) {
    return bool(each.n_type & macho::N_EXT) == !(own.n_type & macho::N_PEXT);
  });
  return left.size() == 1 ? std::optional(left.front().n_value) : std::nullopt;
}

} // namespace

void chooseAmongNamesakes(std::vector<MapSymbol> &symbols, const MachOFile &object,
                          const Binary &binary, const Atoms &atoms, Warnings &warnings) {
  std::optional<std::vector<Symbol>> globals;
  bool dropsAny = false;
  for (MapSymbol &symbol : symbols) {
    if (symbol.size != 0 || !symbol.objectAddress || binary.namesakesOf(symbol.name).empty())
      continue;
    if (!globals)
      globals = listGlobals(object);
    auto own = std::ranges::lower_bound(*globals, *symbol.objectAddress, {}, &Symbol::n_value);
    if (own == globals->end() || own->n_value != *symbol.objectAddress)
      continue; // The stab of a static variable has its address.
    if (auto address = choose(binary.namesakesOf(symbol.name), *own, object, binary, atoms)) {
      symbol.linkedAddress = *address;
    } else {
      warnings.emplace_back(WarningId::MissingSymbol,
                            "could not tell which of the program's symbols named '" +
                                std::exchange(symbol.name, {}) + "' is the object's");
      dropsAny = true;
    }
  }
  if (dropsAny)
    std::erase_if(symbols, [](const MapSymbol &symbol) { return symbol.name.empty(); });
}

} // namespace dsymkit
