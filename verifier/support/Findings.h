#pragma once

#include "support/Checks.h"
#include "support/Text.h"

#include <functional>
#include <vector>

namespace dsymkit::verify {

/// A position in a section. The section's name is empty when a finding concerns the whole file.
struct Place {
  std::string_view section; // always a literal
  uint64_t offset = 0;
};

struct Finding {
  Place place = {};
  std::string message = {};
  std::string name = {}; // qualified when the DIE is known
  std::string parentFound = {};
  std::string parentExpected = {};
  Check check = Check::NotChecked;
};

/// Damage that the reader who meets it can already name.
class Fault : public InputError {
public:
  template <typename... Parts>
  explicit Fault(Check check, const Parts &...message) : InputError(message...), check(check) {}

  Check check;
};

/// The check that an error belongs to: its own if it is a Fault.
inline Check checkOf(const InputError &error, Check otherwise) {
  const auto *fault = dynamic_cast<const Fault *>(&error);
  return fault ? fault->check : otherwise;
}

/// Whose faults a run reports.
enum class Audience : uint8_t { Debugger, CrashReports };

/// Counts every finding, and keeps the first few of each check.
class Findings {
public:
  static constexpr uint64_t unlimited = UINT64_MAX;

  explicit Findings(uint64_t limit = unlimited, Audience audience = Audience::Debugger)
      : limit(limit), audience(audience) {}

  /// Calls `describe` only for a finding that will be kept: a broken index can have millions.
  /// `isInFrames` is false for a fault in a part that no symbolizer reads, such as a variable.
  template <typename Describe>
  void addLazily(Check check, const Describe &describe, bool isInFrames = true) {
    if (audience == Audience::CrashReports &&
        (!isInFrames || crashEffectOf(check) == CrashEffect::None))
      ++debuggerCounts[check];
    else if (counts[check]++ < limit)
      keep(check, describe());
  }

  /// Notes that a part of an index was not checked.
  template <typename... Parts> void noteIndex(Place place, const Parts &...message) {
    addLazily(
        Check::NotChecked, [&] { return Finding{place, concat(message...)}; },
        /*isInFrames=*/false);
  }

  template <typename... Parts> void add(Check check, Place place, const Parts &...message) {
    addLazily(check, [&] { return Finding{place, concat(message...)}; });
  }

  /// Runs `visit(0)` to `visit(count - 1)` in parallel, in batches of `batchSize`. What
  /// they find is added in the order of a plain loop.
  void collectInParallel(size_t count, size_t batchSize,
                         const std::function<void(size_t, Findings &)> &visit);

  uint64_t count(Check check) const { return counts[check]; }
  uint64_t omitted(Check check) const { return counts[check] > limit ? counts[check] - limit : 0; }
  /// The findings that Audience::CrashReports leaves out of `count`.
  uint64_t debuggerOnly(Check check) const { return debuggerCounts[check]; }
  const std::vector<Finding> &kept() const { return findings; }

  /// Keeps at most `newLimit` of each check, of those that `isKnown` does not take. There must have
  /// been no limit so far.
  void filter(uint64_t newLimit, const std::function<bool(const Finding &)> &isKnown);

private:
  void keep(Check check, Finding finding);
  void append(Findings &later);

  uint64_t limit;
  Audience audience;
  PerCheck<uint64_t> counts;
  PerCheck<uint64_t> debuggerCounts;
  std::vector<Finding> findings;
};

} // namespace dsymkit::verify
