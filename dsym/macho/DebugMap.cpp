#include "macho/DebugMap.h"

#include "support/IntegerMap.h"
#include "support/KeyMap.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

Key keyOf(StringRef name) { return Key::of(asBytes(name)); }

/// Turns away most names that were never added, without hashing their hundreds of bytes.
class NameFilter {
public:
  explicit NameFilter(size_t expected) : bits(std::bit_ceil(16 * expected + 2)) {}

  void add(StringRef name) { bits[positionOf(name)] = true; }
  bool mayContain(StringRef name) const { return bits[positionOf(name)]; }

private:
  size_t positionOf(StringRef name) const {
    constexpr uint64_t multiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = name.size();
    if (name.size() >= sizeof hash)
      for (size_t third = 1; third <= 3; ++third)
        hash = std::rotl(hash * multiplier, 32) ^
               load<uint64_t>(name.bytes_begin() + (name.size() - sizeof hash) * third / 3);
    return hash * multiplier >> std::countl_zero(uint64_t(bits.size() - 1));
  }

  std::vector<bool> bits;
};

/// Matches one object's symbols against the debug map's. The table is built from the map's side,
/// which is the small one: the linker discards most of what a C++ object defines.
class Matcher {
public:
  Matcher(std::vector<MapSymbol> &symbols, const MachOFile &object, const Binary *binary)
      : symbols(symbols), object(object), binary(binary), byName(symbols.size()),
        filter(symbols.size()) {
    std::vector<Key> keys;
    keys.reserve(symbols.size());
    for (const MapSymbol &symbol : symbols) {
      keys.push_back(keyOf(symbol.name));
      filter.add(symbol.name);
    }
    // A repeated name keeps its first mapping.
    uint32_t kept = 0;
    forEachKey(keys, [&](size_t index) {
      if (byName.findOrAdd(keys[index], kept) == kept)
        symbols[kept++] = symbols[index];
    });
    symbols.resize(kept);
    matched.resize(kept);
  }

  void matchNames() {
    std::vector<Key> keys;
    std::vector<uint32_t> definitions;
    keys.reserve(2 * symbols.size());
    definitions.reserve(2 * symbols.size());
    forEachDefinition([&](uint32_t index, StringRef name) {
      if (!filter.mayContain(name) && !isCommon(object.symbol(index)))
        return;
      keys.push_back(keyOf(name));
      definitions.push_back(index);
    });
    forEachKey(keys, [&](size_t number) {
      Symbol symbol = object.symbol(definitions[number]);
      if (uint32_t found = byName.find(keys[number]); found != KeyMap::absent)
        match(found, symbol);
      else if (isCommon(symbol))
        addCommon(object.nameOf(symbol));
    });
  }

  /// ThinLTO gives a local symbol a suffix, which the linker takes off again.
  void matchPromotedNames() {
    forEachDefinition([&](uint32_t index, StringRef name) {
      uint32_t found = byName.find(keyOf(name.rsplit(".llvm.").first));
      if (found != KeyMap::absent && !matched[found])
        match(found, object.symbol(index));
    });
  }

  /// A stab may carry a name that only the linker gave to its address.
  void matchAliases() {
    IntegerMap byLinkedAddress;
    std::vector<Symbol> definitions;
    forEachDefinition([&](uint32_t index, StringRef name) {
      if (auto address = binary->address(name, Binary::All)) {
        byLinkedAddress.set(*address, definitions.size());
        definitions.push_back(object.symbol(index));
      }
    });
    for (size_t index = 0; index < symbols.size(); ++index)
      if (uint32_t alias = byLinkedAddress.find(symbols[index].linkedAddress);
          !matched[index] && alias != IntegerMap::absent)
        match(index, definitions[alias]);
  }

  bool isComplete() const { return !llvm::is_contained(matched, false); }

  void dropUnmatched(Warnings &warnings) {
    size_t kept = 0;
    for (size_t index = 0; index < symbols.size(); ++index) {
      if (matched[index] || symbols[index].objectAddress)
        symbols[kept++] = symbols[index];
      else if (!symbols[index].name.starts_with("__OBJC_$_")) // lld makes some, to merge categories
        warnings.emplace_back(WarningId::MissingSymbol, "could not find symbol '" +
                                                            symbols[index].name +
                                                            "' in the object file");
    }
    symbols.resize(kept);
  }

private:
  template <typename Visit> void forEachDefinition(Visit visit) const {
    for (uint32_t index = 0; index < object.symbolCount(); ++index) {
      object.prefetchNameAfter(index);
      if (Symbol symbol = object.symbol(index);
          !isStab(symbol) && (!isUndefined(symbol) || isCommon(symbol)))
        visit(index, object.nameOf(symbol));
    }
  }

  template <typename Visit> void forEachKey(std::span<const Key> keys, Visit visit) const {
    for (size_t index = 0; index < keys.size(); ++index) {
      if (size_t ahead = index + KeyMap::prefetchDistance; ahead < keys.size())
        byName.prefetch(keys[ahead]);
      visit(index);
    }
  }

  void match(size_t index, const Symbol &symbol) {
    matched[index] = true;
    if (isInSection(symbol))
      symbols[index].objectAddress = symbol.n_value;
  }

  /// Only one of the objects that declare a common symbol gets a stab for it.
  void addCommon(StringRef name) {
    if (auto address = binary ? binary->address(name, Binary::ExternalData) : std::nullopt) {
      symbols.push_back({name, std::nullopt, *address, 0});
      matched.push_back(true);
    }
  }

  std::vector<MapSymbol> &symbols;
  const MachOFile &object;
  const Binary *binary;
  KeyMap byName;
  NameFilter filter;
  std::vector<bool> matched;
};

} // namespace

std::string prepend(StringRef prefix, StringRef path) {
  llvm::SmallString<256> joined = prefix;
  llvm::sys::path::append(joined, path);
  return std::string(joined);
}

DebugMap readDebugMap(const Binary &binary, const std::string &path, StringRef prependPath) {
  const MachOFile &file = binary.file();
  DebugMap map{path, file.architecture(), &binary, {}};
  for (SymbolRange range : binary.inputs()) {
    Symbol stab = file.symbol(range.begin);
    map.entries.push_back({prepend(prependPath, file.nameOf(stab)),
                           stab.n_value,
                           stab.n_type,
                           {range.begin + 1, range.end},
                           {}});
    if (stab.n_type == macho::N_LIB)
      map.entries.back().installName = file.nameOf(stab);
  }
  return map;
}

void reportMapWarnings(const DebugMap &map, Diagnostics &diagnostics) {
  for (const Warning &warning : map.warnings)
    diagnostics.warning(warning.inSlice(map.architecture.name()));
}

std::vector<MapSymbol> linkedSymbols(const DebugMap &map, const MapEntry &entry) {
  std::vector<MapSymbol> symbols = entry.listed;
  // Most are functions, which take two stabs at least.
  symbols.reserve(symbols.size() + size_t(entry.stabs.end - entry.stabs.begin) * 2 / 3);
  for (uint32_t index = entry.stabs.begin; index < entry.stabs.end; ++index) {
    map.binary->file().prefetchNameAfter(index);
    Symbol stab = map.binary->file().symbol(index);
    if (stab.n_type != macho::N_FUN && stab.n_type != macho::N_STSYM &&
        stab.n_type != macho::N_GSYM)
      continue;
    StringRef name = map.binary->file().nameOf(stab);
    if (name.empty()) {
      if (stab.n_type == macho::N_FUN && !symbols.empty())
        symbols.back().size = stab.n_value;
    } else if (stab.n_type != macho::N_GSYM || stab.n_value != 0) {
      symbols.push_back({name, std::nullopt, stab.n_value, 0});
    } else {
      // Apple's linker leaves the address of a global to its ordinary symbol.
      auto address = map.binary->address(name, Binary::Data);
      address = address ? address : map.binary->address(name, Binary::All);
      if (address)
        symbols.push_back({name, std::nullopt, *address, 0});
    }
  }
  return symbols;
}

void findInObject(std::vector<MapSymbol> &symbols, const MachOFile &object, const DebugMap &map,
                  Warnings &warnings) {
  Matcher matcher(symbols, object, map.binary);
  matcher.matchNames();
  if (!matcher.isComplete())
    matcher.matchPromotedNames();
  if (!matcher.isComplete() && map.binary)
    matcher.matchAliases();
  matcher.dropUnmatched(warnings);
}

/// A linker takes a function to end at the next symbol, or at the end of its section.
const MapSymbol *findResizedFunction(std::span<const MapSymbol> symbols, const MachOFile &object) {
  // Identical code folding may leave just a jump, of up to this size, in a function's place.
  constexpr uint32_t maxThunkSize = 8;
  uint64_t codeEnd = 0;
  for (const MapSymbol &symbol : symbols)
    codeEnd = std::max(codeEnd, symbol.size ? symbol.objectAddress.value_or(0) + symbol.size : 0);
  // Code takes room in the file, so no function of this object can end past the file's size.
  std::vector<bool> isBoundary(std::min<uint64_t>(codeEnd, object.bytes().size()) + 1);
  auto mark = [&](uint64_t address) {
    if (address < isBoundary.size())
      isBoundary[address] = true;
  };
  for (const Segment &segment : object.segments())
    for (const macho::section_64 &section : segment.sections)
      mark(section.addr + section.size);
  for (uint32_t index = 0; index < object.symbolCount(); ++index)
    if (Symbol symbol = object.symbol(index); isInSection(symbol))
      mark(symbol.n_value);
  for (const MapSymbol &symbol : symbols)
    if (uint64_t end = symbol.objectAddress.value_or(0) + symbol.size;
        symbol.size > maxThunkSize && (end >= isBoundary.size() || !isBoundary[end]))
      return &symbol;
  return nullptr;
}

} // namespace dsymkit
