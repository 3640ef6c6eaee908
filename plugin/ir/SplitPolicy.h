// The decisions that ELF and Mach-O share.

#pragma once

#include "core/ColdBlocks.h"
#include "ir/Record.h"

#include "llvm/Analysis/ProfileSummaryInfo.h"

namespace dsymkit::plugin {

/// Decides, for the functions of one module, whether to look for cold code and on what evidence.
class SplitPolicy {
public:
  /// Reports what is wrong with the module's record. `sampleProfile` is a path, or empty.
  SplitPolicy(const llvm::Module &module, std::string sampleProfile);

  const RecordedSettings &recorded() const { return recordedSettings; }

  /// The function's settings. If it has none, a remark says so.
  const Settings *settingsFor(const llvm::Function &function) const;

  /// True if a sample profile covers the whole program and yet never mentions the function.
  bool isAbsentFromProfile(const llvm::Function &function) const;

  /// Nothing if the function should stay whole, and a remark says why.
  std::optional<Evidence> evidenceFor(const llvm::Function &function) const;

  /// The highest count that is rare in the module's instrumented profile, or 0 if it has none.
  uint64_t rareCount() const { return highestRareCount; }

private:
  RecordedSettings recordedSettings;
  llvm::ProfileSummaryInfo profileSummary;
  std::string sampleProfile;
  uint64_t highestRareCount = 0;
};

/// What a call to `callee` says about its block: ColdCall, NoReturn, Throw or None.
Reason reasonForCalling(const llvm::Function &callee);

} // namespace dsymkit::plugin
