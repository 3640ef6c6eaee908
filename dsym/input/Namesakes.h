// `ld -r` makes a hidden global local, and ThinLTO makes a static one global. So a program can have
// several variables named `state`, and after Apple's linker their stabs are equal too. The order of
// the stabs need not be that of the variables.

#pragma once

#include "input/Atoms.h"
#include "macho/ObjectStore.h"

namespace dsymkit {

/// Thread-safe.
class Namesakes {
public:
  Namesakes(const DebugMap &map, ObjectStore &store) : map(map), store(store) {}

  /// Gives each such variable of `object` the one symbol of the program that agrees with it in
  /// section, contents and visibility. If several do, the variable is dropped with a warning.
  void choose(std::vector<MapSymbol> &symbols, const MachOFile &object, const Atoms &atoms,
              Warnings &warnings);

private:
  std::optional<uint64_t> choose(StringRef name, const Symbol &own, const MachOFile &object,
                                 const Atoms &atoms);
  bool hasOneExporter(StringRef name);
  void countExportsOf(const MapEntry &entry);

  const DebugMap &map;
  ObjectStore &store;
  std::once_flag listed, counted;
  llvm::DenseMap<StringRef, std::vector<Symbol>> byName;
  /// By name, how many of the objects that have a stab for it give it default visibility.
  llvm::DenseMap<StringRef, unsigned> exporters;
};

} // namespace dsymkit
