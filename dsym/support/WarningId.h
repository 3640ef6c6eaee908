#pragma once

#include <cstdint>

namespace dsymkit {

/// What kind of thing a warning reports. Users know each by the name in support/Warning.cpp.
enum class WarningId : uint8_t {
  // Objects and clang modules.
  MissingObject,
  MissingModule,
  StaleObject,
  StaleModule,
  UnreadableObject,
  NoDebugInfo,
  MissingSymbol,
  // Their DWARF.
  DamagedUnit,
  DamagedAttribute,
  DamagedLines,
  DamagedMacros,
  DamagedFrames,
  UnknownAttribute,
  // The linker's other inputs.
  NoDebugMap,
  MissingDsym,
  MergedLibrary,
  SwiftModule,
  SwiftInterface,
  SwiftReflection,
  Remarks,
  PseudoProbes,
  BuildConfig,
  InfoPlist,
  // The linker's command line and output.
  UnknownOption,
  Dsymutil,
  Fat64,
  // Files that are rewritten.
  IncompleteIndex,
  ReplacedIndex,
};

} // namespace dsymkit
