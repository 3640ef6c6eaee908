#pragma once

#include "support/Error.h"

#include <vector>

namespace dsymkit {

/// What kind of thing a warning reports. Users know each by the name in Warning.cpp.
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

/// A fault that a run goes on after. It is shown as `(ARCHITECTURE) INPUT: CAUSE; LOSS`, without
/// the parts that are empty.
struct Warning {
  Warning(WarningId id, const Twine &cause, const Twine &loss = "")
      : id(id), cause(cause.str()), loss(loss.str()) {}

  /// A copy that says which file it is about.
  Warning about(StringRef path) const;
  /// The same, for a cause that has the path in it already.
  Warning naming(StringRef path) const;
  Warning inSlice(StringRef architectureName) const;

  std::string text() const;

  WarningId id;
  std::string cause;
  /// What the output lacks as a result, such as "the line table is left out".
  std::string loss;
  std::string input;
  /// If the input is a clang module, the first object that needs it.
  std::string importer;
  std::string architecture;
  bool causeNamesInput = false;
};

using Warnings = std::vector<Warning>;

/// An Error that knows its id, in case it is caught and becomes a warning.
struct ErrorWithId : Error {
  ErrorWithId(WarningId id, const Twine &message) : Error(message.str()), id(id) {}
  WarningId id;
};

/// The id of an ErrorWithId, and `otherwise` for any other Error.
WarningId idOf(const Error &error, WarningId otherwise);

/// The name that users see, such as `missing-module`.
StringRef nameOf(WarningId id);

/// One use of --ignore.
struct IgnoreRule {
  /// Reads `ID` or `ID=GLOB`.
  static IgnoreRule parse(StringRef text);
  bool appliesTo(const Warning &warning) const;

  WarningId id;
  /// Empty for any file.
  std::string glob{};
};

} // namespace dsymkit
