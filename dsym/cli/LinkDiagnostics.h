#pragma once

#include "support/Diagnostics.h"

#include <map>

namespace dsymkit {

/// One use of --ignore.
struct IgnoreRule {
  WarningId id;
  /// Empty for any file.
  std::string glob{};
};

/// Reads `ID` or `ID=GLOB`.
IgnoreRule parseIgnoreRule(StringRef text);

/// The linker's messages. A warning shows its id, and waits for flush(), so that many which are
/// alike can become one message.
class LinkDiagnostics final : public Diagnostics {
public:
  LinkDiagnostics(bool quiet, bool printsEachWarning, std::vector<IgnoreRule> ignored)
      : Diagnostics(quiet), printsEachWarning(printsEachWarning), ignored(std::move(ignored)) {}
  ~LinkDiagnostics() override { flush(); }

  void warning(const Warning &warning) override;
  void flush();

  /// Of the warnings that were not ignored.
  unsigned countOf(WarningId id) const { return counts.contains(id) ? counts.at(id) : 0; }

private:
  bool printsEachWarning;
  std::vector<IgnoreRule> ignored;
  Warnings waiting;
  std::map<WarningId, unsigned> counts;
};

} // namespace dsymkit
