#include "input/Namesakes.h"

#include "llvm/ADT/DenseSet.h"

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

} // namespace

void Namesakes::choose(std::vector<MapSymbol> &symbols, const MachOFile &object, const Atoms &atoms,
                       Warnings &warnings) {
  std::call_once(listed, [&] { byName = map.binary->listNamesakes(); });
  if (byName.empty())
    return;
  std::optional<std::vector<Symbol>> globals;
  for (MapSymbol &symbol : symbols) {
    if (symbol.size != 0 || !symbol.objectAddress || !byName.contains(symbol.name))
      continue;
    if (!globals)
      globals = listGlobals(object);
    auto own = std::ranges::lower_bound(*globals, *symbol.objectAddress, {}, &Symbol::n_value);
    if (own == globals->end() || own->n_value != *symbol.objectAddress)
      continue; // The stab of a static variable has its address.
    if (auto address = choose(symbol.name, *own, object, atoms))
      symbol.linkedAddress = *address;
    else
      warnings.emplace_back(WarningId::MissingSymbol,
                            "could not tell which of the program's symbols named '" +
                                std::exchange(symbol.name, {}) + "' is the object's");
  }
  std::erase_if(symbols, [](const MapSymbol &symbol) { return symbol.name.empty(); });
}

std::optional<uint64_t> Namesakes::choose(StringRef name, const Symbol &own,
                                          const MachOFile &object, const Atoms &atoms) {
  // Each of them has an object that looks at them all, which must not take quadratic time.
  constexpr size_t mostNamesakes = 64;
  if (byName.at(name).size() > mostNamesakes)
    return std::nullopt;
  std::vector<Symbol> left = byName.at(name);
  // A linker may rename a section or hide a symbol, so a test that all fail says nothing.
  auto prefer = [&](auto agrees) {
    if (left.size() > 1 && llvm::any_of(left, agrees))
      std::erase_if(left, std::not_fn(agrees));
  };
  prefer([&](const Symbol &each) {
    return sectionNameOf(each, map.binary->file()) == sectionNameOf(own, object);
  });
  prefer([&](const Symbol &each) { return atoms.hasSameBytes(own.n_value, each.n_value); });
  bool isHidden = own.n_type & macho::N_PEXT;
  if (left.size() > 1 && (isHidden || hasOneExporter(name)))
    prefer([&](const Symbol &each) { return bool(each.n_type & macho::N_EXT) != isHidden; });
  return left.size() == 1 ? std::optional(left.front().n_value) : std::nullopt;
}

/// Otherwise an export list has hidden some, and no object says whose.
bool Namesakes::hasOneExporter(StringRef name) {
  std::call_once(counted, [&] {
    for (const MapEntry &entry : map.entries)
      countExportsOf(entry);
  });
  return exporters.lookup(name) == 1;
}

void Namesakes::countExportsOf(const MapEntry &entry) try {
  std::vector<MapSymbol> symbols = linkedSymbols(map, entry);
  llvm::DenseSet<StringRef> names;
  for (const MapSymbol &symbol : symbols)
    if (byName.contains(symbol.name))
      names.insert(symbol.name);
  if (names.empty() || entry.type != macho::N_OSO)
    return;
  Warnings repeated;
  MachOFile object(store.find(entry, symbols, repeated).bytes);
  for (const Symbol &global : listGlobals(object))
    if (auto name = names.find(object.nameOf(global)); name != names.end())
      exporters[*name] += !(global.n_type & macho::N_PEXT);
} catch (const Error &) {
  return; // The object is reported when it is loaded.
}

} // namespace dsymkit
