#include "support/Findings.h"

#include "plumbing/Parallel.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace dsymkit::verify {

void Findings::keep(Check check, Finding finding) {
  finding.check = check;
  findings.push_back(std::move(finding));
}

void Findings::append(Findings &later) {
  for (Finding &finding : later.findings)
    addLazily(finding.check, [&] { return std::move(finding); });
  for (const CheckInfo &info : allChecks) {
    counts[info.check] += later.omitted(info.check);
    debuggerCounts[info.check] += later.debuggerCounts[info.check];
  }
}

void Findings::filter(uint64_t newLimit, const std::function<bool(const Finding &)> &isKnown) {
  assert(limit == unlimited);
  limit = newLimit;
  counts = {};
  for (Finding &finding : std::exchange(findings, {}))
    if (!isKnown(finding))
      addLazily(finding.check, [&] { return std::move(finding); });
}

void Findings::collectInParallel(size_t count, size_t batchSize,
                                 const std::function<void(size_t, Findings &)> &visit) {
  std::vector<Findings> batches((count + batchSize - 1) / batchSize, Findings(limit, audience));
  parallelFor(batches.size(), [&](size_t batch) {
    for (size_t i = batch * batchSize; i < std::min(count, (batch + 1) * batchSize); ++i)
      visit(i, batches[batch]);
  });
  for (Findings &batch : batches)
    append(batch);
}

} // namespace dsymkit::verify
