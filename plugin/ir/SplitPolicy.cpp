#include "ir/SplitPolicy.h"

#include "ir/Options.h"
#include "ir/Remarks.h"
#include "ir/SampleNames.h"

#include "llvm/IR/Module.h"
#include "llvm/ProfileData/ProfileCommon.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

/// An LTO link cannot honour options of its own: the ThinLTO cache would not see them all.
void warnAboutIgnoredOptions(const Module &module, const RecordedSettings &recorded) {
  auto given = settingsOfThisProcess();
  if (!given)
    return reportError(module, given.takeError());
  if (*given != Settings() && recorded.any([&](const Settings &each) { return each != *given; }))
    reportWarning(module, module.getName() + " keeps the options that it was compiled with; " +
                              "to change them, compile it again");
}

StringRef causeToStayWhole(const Function &function) {
  if (function.hasOptNone())
    return "it is not optimized";
  if (function.hasMinSize())
    return "it is optimized for the least size, and parts add bytes";
  if (function.hasFnAttribute(Attribute::Cold) || function.getSectionPrefix() == "unlikely" ||
      (function.getEntryCount() && function.getEntryCount()->getCount() == 0))
    return "all of it is cold";
  return {};
}

/// Clang's splitter moves the counts that make up the last 0.001% of a profile. Twice its limit
/// makes up for the blocks that only the plugin holds back. In a small profile that limit may be a
/// common count, so a rare count is also at most half of one that LLVM calls hot.
uint64_t findHighestRareCount(const Module &module) {
  Metadata *recorded = module.getProfileSummary(/*IsCS=*/true);
  const std::unique_ptr<ProfileSummary> summary(
      ProfileSummary::getFromMD(recorded ? recorded : module.getProfileSummary(/*IsCS=*/false)));
  if (!summary || summary->getKind() == ProfileSummary::PSK_Sample)
    return 0;
  constexpr uint64_t partsPerMillion = 999'990;
  const SummaryEntryVector &percentiles = summary->getDetailedSummary();
  return std::min(
      2 * ProfileSummaryBuilder::getEntryForPercentile(percentiles, partsPerMillion).MinCount,
      ProfileSummaryBuilder::getHotCountThreshold(percentiles) / 2);
}

} // namespace

SplitPolicy::SplitPolicy(const Module &module, std::string sampleProfile)
    : profileSummary(module), sampleProfile(std::move(sampleProfile)),
      highestRareCount(findHighestRareCount(module)) {
  if (Error error = RecordedSettings::read(module).moveInto(recordedSettings))
    reportError(module, std::move(error));
  else if (recordedSettings.any([](const Settings &) { return true; }))
    warnAboutIgnoredOptions(module, recordedSettings);
}

const Settings *SplitPolicy::settingsFor(const Function &function) const {
  const Settings *settings = recordedSettings.find(function);
  if (!settings)
    remarkOnMissedFunction(function, "it was compiled without the plugin, or generated after it");
  return settings;
}

bool SplitPolicy::isAbsentFromProfile(const Function &function) const {
  if (sampleProfile.empty() || !function.hasFnAttribute("use-sample-profile") ||
      function.getEntryCount() || profileSummary.hasPartialSampleProfile())
    return false;
  auto mentioned = isMentionedInSampleProfile(function, sampleProfile);
  if (!mentioned) {
    reportError(*function.getParent(), mentioned.takeError());
    return false;
  }
  return !*mentioned;
}

std::optional<Evidence> SplitPolicy::evidenceFor(const Function &function) const {
  if (const StringRef cause = causeToStayWhole(function); !cause.empty()) {
    remarkOnMissedFunction(function, cause);
    return std::nullopt;
  }
  if (!function.getEntryCount() || !profileSummary.hasProfileSummary())
    return Evidence::Static;
  return profileSummary.hasSampleProfile() ? Evidence::Samples : Evidence::ExactCounts;
}

Reason reasonForCalling(const Function &callee) {
  if (is_contained({"__cxa_throw", "__cxa_rethrow", "objc_exception_throw"}, callee.getName()))
    return Reason::Throw;
  if (callee.doesNotReturn())
    return Reason::NoReturn;
  return callee.hasFnAttribute(Attribute::Cold) ? Reason::ColdCall : Reason::None;
}

} // namespace dsymkit::plugin
