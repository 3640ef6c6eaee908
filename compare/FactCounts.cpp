#include "compare/FactCounts.h"

#include "compare/Facts.h"
#include "support/Workers.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace dsymkit::compare {
namespace {

/// One file's facts of one kind. They are kept as hashes, since their text can outgrow the file.
struct FactSet {
  std::vector<uint64_t> all;
  /// Those that the other file lacks. Both lists are sorted.
  std::vector<uint64_t> unmatched;
  std::vector<std::string> examples;
};

using FactSets = std::array<FactSet, std::size(factKindNames)>;

void collect(const Image &image, FactSets &sets) {
  forEachFact(image, [&](FactKind kind, StringRef fact) {
    sets[size_t(kind)].all.push_back(llvm::xxh3_64bits(fact));
  });
  for (FactSet &set : sets) {
    llvm::sort(set.all);
    set.all.erase(llvm::unique(set.all), set.all.end());
  }
}

/// Sharing types moves them and their names about, so the candidate may have more of those.
bool isShared(size_t kind) {
  return FactKind(kind) == FactKind::Type || FactKind(kind) == FactKind::Name;
}

void findUnmatched(const Image &image, FactSets &sets, const FactSets &others, bool isCandidate) {
  constexpr size_t mostExamples = 3;
  constexpr size_t longestExample = 400;
  auto wantsExamples = [&](size_t kind) {
    return sets[kind].examples.size() < std::min(mostExamples, sets[kind].unmatched.size()) &&
           !(isCandidate && isShared(kind));
  };
  for (auto [set, other] : llvm::zip(sets, others))
    std::ranges::set_difference(set.all, other.all, std::back_inserter(set.unmatched));
  if (llvm::none_of(llvm::seq(sets.size()), wantsExamples))
    return;
  forEachFact(image, [&](FactKind kind, StringRef fact) {
    FactSet &set = sets[size_t(kind)];
    if (wantsExamples(size_t(kind)) &&
        llvm::binary_search(set.unmatched, llvm::xxh3_64bits(fact)) &&
        !llvm::is_contained(set.examples, fact.take_front(longestExample)))
      set.examples.emplace_back(fact.take_front(longestExample));
  });
}

size_t countFaults(size_t kind, const FactSet &expected, const FactSet &found) {
  // A few types and names may go with a dropped copy of a class, if nothing else used them.
  constexpr size_t factsPerMissingOne = 2000;
  size_t missing = expected.unmatched.size();
  if (!isShared(kind))
    return missing + found.unmatched.size();
  return missing * factsPerMissingOne > expected.all.size() ? missing : 0;
}

} // namespace

size_t compareFacts(const Image &reference, const Image &candidate, llvm::raw_ostream &out) {
  const Image *images[] = {&reference, &candidate};
  FactSets sides[2];
  Workers workers(2);
  workers.forEach(2, [&](size_t side) { collect(*images[side], sides[side]); });
  if (sides[0][size_t(FactKind::Code)].all.empty())
    fail("the reference describes no code or data, so there is nothing to compare");
  workers.forEach(2, [&](size_t side) {
    findUnmatched(*images[side], sides[side], sides[1 - side], /*isCandidate=*/side == 1);
  });

  size_t faults = 0;
  size_t total = 0;
  for (auto [kind, name, expected, found] : llvm::enumerate(factKindNames, sides[0], sides[1])) {
    out << llvm::formatv("{0,-7} {1,8} facts, {2} missing, {3} added\n", name, expected.all.size(),
                         expected.unmatched.size(), found.unmatched.size());
    for (const std::string &fact : expected.examples)
      out << "  - " << fact << "\n";
    for (const std::string &fact : found.examples)
      out << "  + " << fact << "\n";
    faults += countFaults(kind, expected, found);
    total += expected.all.size();
  }
  out << faults << (faults == 1 ? " fault in " : " faults in ") << total << " facts\n";
  return faults;
}

} // namespace dsymkit::compare
