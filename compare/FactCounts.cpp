#include "compare/FactCounts.h"

#include "compare/TypeParts.h"
#include "support/Workers.h"

#include "llvm/ADT/DenseSet.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace dsymkit::compare {
namespace {

/// One file's facts of one kind. They are kept as hashes, since their text can outgrow the file.
struct FactSet {
  std::vector<uint64_t> all;
  /// Those of code and names without their types. Both lists are sorted.
  std::vector<uint64_t> untyped;
  /// Of those that the other file lacks, `faults` counts all that have no excuse.
  Differences unmatched;
  std::vector<std::string> examples, gainExamples;
};

using FactSets = std::array<FactSet, std::size(factKindNames)>;

void collect(const Image &image, FactSets &sets) {
  forEachFact(image, [&](const Fact &fact) {
    FactSet &set = sets[size_t(fact.kind)];
    set.all.push_back(llvm::xxh3_64bits(fact.text));
    if (!fact.untyped.empty())
      set.untyped.push_back(llvm::xxh3_64bits(fact.untyped));
  });
  for (FactSet &set : sets) {
    llvm::sort(set.all);
    llvm::sort(set.untyped);
    set.all.erase(llvm::unique(set.all), set.all.end());
  }
}

/// Sharing types moves them and their names about, so the candidate may have more of those.
bool isShared(size_t kind) {
  return FactKind(kind) == FactKind::Type || FactKind(kind) == FactKind::Name;
}

void addExample(std::vector<std::string> &examples, StringRef text) {
  constexpr size_t mostExamples = 3;
  constexpr size_t longestExample = 400;
  if (examples.size() < mostExamples)
    examples.emplace_back(text.take_front(longestExample));
}

bool differsOnlyInModuleType(const Fact &fact, const FactSet &other) {
  using namespace llvm::dwarf;
  bool isAboutTypes = (fact.die && isType(fact.die.getTag())) ||
                      llvm::binary_search(other.untyped, llvm::xxh3_64bits(fact.untyped));
  return isAboutTypes && fact.die &&
         (dependsOnModuleType(fact.die) || dependsOnModuleType(declarationOf(fact.die)));
}

void findUnmatched(const Image &image, FactSets &sets, const FactSets &others, Side side,
                   const Excuses *excuses) {
  std::array<llvm::DenseSet<uint64_t>, std::size(factKindNames)> pending;
  for (auto [kind, set, other] : llvm::enumerate(sets, others)) {
    std::vector<uint64_t> unmatched;
    std::ranges::set_difference(set.all, other.all, std::back_inserter(unmatched));
    if (side == Side::Candidate && isShared(kind))
      set.unmatched.faults = unmatched.size();
    else
      pending[kind].insert_range(unmatched);
  }
  if (llvm::all_of(pending, [](const auto &hashes) { return hashes.empty(); }))
    return;
  forEachFact(image, [&](const Fact &fact) {
    auto kind = size_t(fact.kind);
    FactSet &set = sets[kind];
    if (!pending[kind].erase(llvm::xxh3_64bits(fact.text)))
      return;
    if (excuses && excuses->isGain(fact, side)) {
      ++set.unmatched.gains;
      // A range that the candidate only extends is no example of anything.
      if (fact.kind != FactKind::AddressRange)
        addExample(set.gainExamples, fact.text);
    } else if (excuses && differsOnlyInModuleType(fact, others[kind])) {
      ++set.unmatched.inModuleTypes;
    } else {
      ++set.unmatched.faults;
      addExample(set.examples, fact.text);
    }
  });
}

size_t countFaults(size_t kind, const FactSet &expected, const FactSet &found) {
  // A few types and names may go with a dropped copy of a class, if nothing else used them.
  constexpr size_t factsPerMissingOne = 2000;
  size_t missing = expected.unmatched.faults;
  if (!isShared(kind))
    return missing + found.unmatched.faults;
  return missing * factsPerMissingOne > expected.all.size() ? missing : 0;
}

} // namespace

Differences compareFacts(const Image &reference, const Image &candidate, const Excuses *excuses,
                         llvm::raw_ostream &out) {
  const Image *images[] = {&reference, &candidate};
  FactSets sides[2];
  Workers workers(2);
  workers.forEach(2, [&](size_t side) { collect(*images[side], sides[side]); });
  workers.forEach(2, [&](size_t side) {
    findUnmatched(*images[side], sides[side], sides[1 - side], Side(side), excuses);
  });

  Differences all{.hasCode = !sides[0][size_t(FactKind::Code)].all.empty()};
  size_t total = 0;
  for (auto [kind, name, expected, found] : llvm::enumerate(factKindNames, sides[0], sides[1])) {
    out << llvm::formatv("{0,-7} {1,8} facts, {2} missing, {3} added\n", name, expected.all.size(),
                         expected.unmatched.faults, found.unmatched.faults);
    for (const std::string &fact : expected.examples)
      out << "  - " << fact << "\n";
    for (const std::string &fact : found.examples)
      out << "  + " << fact << "\n";
    for (const std::string &fact : expected.gainExamples)
      out << "  dsymutil misplaces: " << fact << "\n";
    for (const std::string &fact : found.gainExamples)
      out << "  dsymutil loses: " << fact << "\n";
    all.faults += countFaults(kind, expected, found);
    all.gains += expected.unmatched.gains + found.unmatched.gains;
    all.inModuleTypes += expected.unmatched.inModuleTypes + found.unmatched.inModuleTypes;
    total += expected.all.size();
  }
  out << all.faults << (all.faults == 1 ? " fault in " : " faults in ") << total << " facts\n";
  return all;
}

} // namespace dsymkit::compare
