// Tells new findings from those that an earlier report had.
#pragma once

#include "report/Report.h"

#include <map>

namespace dsymkit::verify {

/// A fall in coverage is news to a baseline.
enum class Figures : uint8_t { Dropped, KeptForCoverage };

/// Identifies a finding across builds. It leaves out the input's folder, and the offsets,
/// addresses, ids and counts that any rebuild changes.
uint64_t fingerprintOf(const ImageReport &image, const Finding &finding, Figures figures);

class Baseline {
public:
  /// Reads a JSON report. Throws InputError.
  /// If that has one input and so has this run, they are the same whatever their names.
  Baseline(const std::string &path, bool runHasOneFile);

  /// Takes the known findings out of an image that has kept all of them, and then keeps `limit` of
  /// each check. A finding that the baseline has once excuses one finding.
  void filter(ImageReport &image, uint64_t limit);

private:
  std::optional<std::string> onlyPath;
  std::map<uint64_t, uint64_t> known;      // by fingerprint
  std::map<std::string, uint64_t> omitted; // by input and check: those that --max-errors hid
};

} // namespace dsymkit::verify
