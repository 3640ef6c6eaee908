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
};

struct MapEntry {
  std::string path;
  /// Seconds since 1970, or 0 if it is not to be checked.
  uint64_t timestamp = 0;
  uint8_t type = macho::N_OSO;
  /// Its symbols: stabs of the binary, or a list that a YAML map gave.
  SymbolRange stabs;
  std::vector<MapSymbol> listed;
};

struct DebugMap {
  std::string binaryPath;
  Architecture architecture;
  /// Null for a YAML map that names no binary.
  const Binary *binary = nullptr;
  std::vector<MapEntry> entries;
};

DebugMap readDebugMap(const Binary &binary, const std::string &path, StringRef prependPath);

std::string prepend(StringRef prefix, StringRef path);

/// An entry's symbols as the binary has them, without their addresses in the object.
std::vector<MapSymbol> linkedSymbols(const DebugMap &map, const MapEntry &entry);

/// Finds each of `symbols` in `object`, and drops those that are not there, with a warning.
void findInObject(std::vector<MapSymbol> &symbols, const MachOFile &object, const DebugMap &map,
                  Warnings &warnings);

} // namespace dsymkit
