// Apple's linker can merge a dynamic library into a program. The debug map then has the library's
// objects, each after an N_LIB stab with the library's install name. Those objects may be on
// another machine, so the library's own dSYM stands in for them: it is linked like one large
// object, whose addresses are those that the symbols had in the library.

#include "input/MapEntries.h"

#include "bundle/RelocationMap.h"
#include "dwarf/DebugInfo.h"
#include "macho/DsymLayout.h"
#include "macho/ObjectStore.h"

#include "llvm/ADT/SetVector.h"

namespace dsymkit {
namespace {

/// Finds the symbols of a library's objects in its dSYM.
///
/// A name is not enough: a.o and b.o may each have a static `helper`. But the relocation map tells
/// which unit refers to each `helper`, and the names that a.o alone has tell which unit is a.o's.
class LibrarySymbols {
public:
  LibrarySymbols(const MachOFile &dsym, const RelocationMap &relocations) {
    for (uint32_t index = 0; index < dsym.symbolCount(); ++index)
      if (Symbol symbol = dsym.symbol(index); isInSection(symbol))
        inSymbolTable.insert({dsym.nameOf(symbol), symbol.n_value});
    for (auto [name, address] : inSymbolTable)
      define(name, address).isInSymbolTable = true;

    DebugInfo info(dsym.dwarfSections());
    std::map<uint64_t, uint32_t> byOffset;
    std::map<uint64_t, uint32_t> byAddressTable;
    for (const Unit &unit : info.units()) {
      byOffset[unit.begin.value] = info.numberOf(unit);
      if (unit.addrBase != 0)
        byAddressTable[unit.addrBase] = info.numberOf(unit);
    }
    addFields(relocations.inInfo, info.sections().info, byOffset);
    addFields(relocations.inAddressTable, info.sections().addr, byAddressTable);
    listsEverySymbol = byAddressTable.empty() || !relocations.inAddressTable.empty();
  }

  /// Gives one object's symbols their addresses in the dSYM, and appends them to `found`. Those
  /// that may have debug info, but are not found, go to `missing`.
  void locate(std::span<const MapSymbol> symbols, std::vector<MapSymbol> &found,
              std::vector<StringRef> &missing) const {
    llvm::SmallSetVector<uint32_t, 4> units;
    for (const MapSymbol &symbol : symbols)
      if (Definition definition = byName.lookup(symbol.name);
          definition.count == 1 && definition.unit)
        units.insert(*definition.unit);
    for (MapSymbol symbol : symbols) {
      Definition definition = byName.lookup(symbol.name);
      if (definition.count == 1)
        symbol.objectAddress = definition.address;
      for (const auto *unit = units.begin(); !symbol.objectAddress && unit != units.end(); ++unit)
        if (auto used = byNameAndUnit.find({symbol.name, *unit}); used != byNameAndUnit.end())
          symbol.objectAddress = used->second;
      if (symbol.objectAddress)
        found.push_back(symbol);
      else if (definition.count == 0 || units.empty() || !listsEverySymbol)
        missing.push_back(symbol.name);
    }
  }

private:
  struct Definition {
    /// 2 stands for any more, too.
    uint8_t count = 0;
    uint64_t address = 0;
    /// A stripped library's local symbols are only in the relocation map.
    bool isInSymbolTable = false;
    std::optional<uint32_t> unit{};
  };

  void addFields(std::span<const RelocatedField> fields, const Section &section,
                 const std::map<uint64_t, uint32_t> &unitStarts) {
    for (const RelocatedField &field : fields) {
      auto next = unitStarts.upper_bound(field.offset);
      if (next == unitStarts.begin() || field.offset > section.size() ||
          field.size > section.size() - field.offset || (field.size != 4 && field.size != 8))
        fail("its relocation map does not fit " + Twine(section.name) + " at " + hex(field.offset));
      uint32_t unit = std::prev(next)->second;
      Definition &definition = define(field.symbolName, field.symbolAddress);
      if (definition.isInSymbolTable &&
          !inSymbolTable.contains({field.symbolName, field.symbolAddress}))
        fail("its relocation map has another address for '" + field.symbolName + "'");
      definition.unit = definition.unit.value_or(unit);
      byNameAndUnit.try_emplace({field.symbolName, unit}, field.symbolAddress);
    }
  }

  Definition &define(StringRef name, uint64_t address) {
    Definition &first = byName.try_emplace(name, Definition{1, address}).first->second;
    if (first.address != address)
      first.count = 2;
    return first;
  }

  llvm::DenseSet<std::pair<StringRef, uint64_t>> inSymbolTable;
  llvm::DenseMap<StringRef, Definition> byName;
  llvm::DenseMap<std::pair<StringRef, uint32_t>, uint64_t> byNameAndUnit;
  /// Older tools list no functions for DWARF 5.
  bool listsEverySymbol;
};

struct Library {
  std::vector<const MapEntry *> objects;
  bool hasDsym = false;
};

/// Throws the reason if this file of this bundle is of no use.
MapEntry matchDsym(DebugMap &map, const Library &library, const std::string &bundle,
                   StringRef fileName, StringRef libraryName) {
  MapEntry entry;
  entry.type = macho::N_LIB;
  entry.path = dwarfFileOf(bundle, fileName);
  ObjectStore store(map.architecture, /*checksTimestamps=*/false);
  MachOFile dsym(store.find(entry, {}, map.warnings).bytes);
  if (dsym.architecture().cpuType != map.architecture.cpuType)
    fail("it is for " + dsym.architecture().name());

  // A variant has a relocation map of its own, if the tool that linked it was recent.
  std::string path = bundle + "/Contents/" + relocationMapPath(map.architecture, fileName);
  if (!fs::exists(path))
    path = bundle + "/Contents/" + relocationMapPath(map.architecture, libraryName);
  RelocationMap relocations = readRelocationMap(path);
  if (relocations.inInfo.empty() && relocations.inAddressTable.empty())
    fail("its relocation map is empty");

  LibrarySymbols symbols(dsym, relocations);
  std::vector<StringRef> missing;
  for (const MapEntry *object : library.objects)
    symbols.locate(linkedSymbols(map, *object), entry.listed, missing);
  if (!missing.empty())
    map.warnings.push_back(
        Warning(WarningId::MergedLibrary, "could not find " + Twine(missing.size()) +
                                              " symbol(s) of the merged library, such as '" +
                                              missing.front() + "'")
            .about(entry.path));
  return entry;
}

std::optional<MapEntry> findDsym(DebugMap &map, StringRef installName, const Library &library,
                                 const InputOptions &options) {
  StringRef name = filename(installName);
  size_t extension = name.rfind(".dylib");
  std::string bundleName =
      name.str() + (extension == StringRef::npos ? ".framework.dSYM" : ".dSYM");
  std::string variant =
      (name.take_front(extension) + options.variantSuffix + name.substr(extension)).str();

  std::string reason = "found no " + bundleName + " in a folder that -D names";
  for (const std::string &folder : options.dsymFolders) {
    std::string bundle = prepend(folder, bundleName);
    for (StringRef fileName : {StringRef(variant), name}) {
      if (!fs::exists(dwarfFileOf(bundle, fileName)))
        continue;
      try {
        MapEntry entry = matchDsym(map, library, bundle, fileName, name);
        entry.installName = installName;
        return entry;
      } catch (const Error &error) {
        reason = "cannot use '" + bundle + "': " + error.what();
      }
    }
  }
  map.warnings.push_back(Warning(WarningId::MergedLibrary,
                                 "linking this merged library's objects, because we " + reason)
                             .about(installName));
  return std::nullopt;
}

} // namespace

void substituteLibraryDsyms(DebugMap &map, const InputOptions &options) {
  // Each N_LIB speaks for the one object that follows it.
  llvm::StringMap<Library> libraries;
  std::vector<llvm::StringMapEntry<Library> *> owners(map.entries.size());
  llvm::StringMapEntry<Library> *next = nullptr;
  for (auto [entry, owner] : llvm::zip(map.entries, owners)) {
    if (entry.type == macho::N_LIB) {
      next = &*libraries.try_emplace(entry.installName).first;
    } else if (entry.type == macho::N_OSO && next) {
      next->second.objects.push_back(&entry);
      owner = std::exchange(next, nullptr);
    }
  }
  if (libraries.empty())
    return;

  std::vector<MapEntry> entries;
  for (auto [entry, owner] : llvm::zip(map.entries, owners)) {
    if (owner && owner->second.objects.front() == &entry) {
      if (std::optional<MapEntry> dsym = findDsym(map, owner->first(), owner->second, options)) {
        owner->second.hasDsym = true;
        entries.push_back(std::move(*dsym));
      }
    }
    if (entry.type != macho::N_LIB && !(owner && owner->second.hasDsym))
      entries.push_back(entry);
  }
  map.entries = std::move(entries);
}

} // namespace dsymkit
