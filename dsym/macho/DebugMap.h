// The linker leaves DWARF in the object files, and records in the program's symbol table which
// objects it used and where each of their symbols went. That record is the debug map.
#pragma once

#include "macho/Binary.h"
#include "support/Diagnostics.h"

namespace dsymkit {

struct MapSymbol {
  StringRef name;
  /// Common and absolute symbols have none.
  std::optional<uint64_t> objectAddress;
  uint64_t linkedAddress = 0;
  uint32_t size = 0;
  /// For a place inside a symbol: how far from its start. Both addresses include it.
  int32_t addend = 0;
};

/// Prefixes of paths, and what replaces each.
using PathPrefixes = std::vector<std::pair<std::string, std::string>>;

struct MapEntry {
  std::string path;
  /// Seconds since 1970, or 0 if it is not to be checked.
  uint64_t timestamp = 0;
  uint8_t type = macho::N_OSO;
  /// Its symbols: stabs of the binary, or a list that a YAML map gave.
  SymbolRange stabs;
  std::vector<MapSymbol> listed;
  /// For N_LIB: the name by which programs load the merged library.
  std::string installName{};
  /// From the compilation prefix map nearest to the object, if there is one.
  std::shared_ptr<const PathPrefixes> pathPrefixes{};
  /// Whether a .cas-config lies above the object.
  bool usesCompilationCache = false;
};

struct DebugMap {
  std::string binaryPath;
  Architecture architecture;
  /// Null for a YAML map that names no binary.
  const Binary *binary = nullptr;
  std::vector<MapEntry> entries;
  /// What the bundle has only once, the first slice brings.
  bool isFirstSlice = false;
  /// In the first slice: the texts of the .cas-config files above the objects of any slice.
  std::vector<std::string> cacheConfigs{};
  Warnings warnings{};
};

DebugMap readDebugMap(const Binary &binary, const std::string &path, StringRef prependPath);

void reportMapWarnings(const DebugMap &map, Diagnostics &diagnostics);

std::string prepend(StringRef prefix, StringRef path);

/// An entry's symbols as the binary has them, without their addresses in the object.
std::vector<MapSymbol> linkedSymbols(const DebugMap &map, const MapEntry &entry);

/// Finds each of `symbols` in `object`, and drops those that are not there, with a warning.
void findInObject(std::vector<MapSymbol> &symbols, const MachOFile &object, const DebugMap &map,
                  Warnings &warnings);

/// A function whose size in the debug map cannot be its size in `object`, if there is one.
const MapSymbol *findResizedFunction(std::span<const MapSymbol> symbols, const MachOFile &object);

} // namespace dsymkit
