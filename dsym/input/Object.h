#pragma once

#include "dwarf/DebugInfo.h"
#include "input/AddressMap.h"
#include "input/Options.h"
#include "macho/ObjectStore.h"
#include "support/Diagnostics.h"

namespace dsymkit {

/// An object file that the debug map names, or a clang module that one of those imports.
struct InputObject {
  MapEntry entry;
  bool isModule = false;
  /// What the importer expects a module's signature to be.
  uint64_t moduleSignature = 0;
  Warnings warnings;

  ObjectBytes source;
  std::optional<MachOFile> file;
  AddressMap addresses;
  std::array<std::vector<uint8_t>, 3> relocatedSections;
  /// Null if the object has nothing to give.
  std::unique_ptr<DebugInfo> info;
};

/// Maps the file, finds its live symbols, and reads its unit headers.
void loadObject(InputObject &object, const DebugMap &map, ObjectStore &store);

/// Maps the file, and returns the debug map's symbols for it with their addresses in it.
std::vector<MapSymbol> openObject(InputObject &object, const DebugMap &map, ObjectStore &store);

/// Warnings wait in their objects, so that their order does not depend on the threads.
void reportWarnings(const InputObject &object, const DebugMap &map, Diagnostics &diagnostics);

} // namespace dsymkit
