#pragma once

#include "support/Error.h"
#include "support/WarningId.h"

#include <vector>

namespace dsymkit {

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

/// All the ids, in order.
std::vector<WarningId> warningIds();

} // namespace dsymkit
