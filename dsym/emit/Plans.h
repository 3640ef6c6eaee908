// A unit has thousands of DIEs for each abbreviation, so what to do with every attribute is worked
// out once: a plan is the output abbreviation, and the steps that turn input values into its own.
#pragma once

#include "emit/Draft.h"
#include "emit/SharedAbbreviations.h"
#include "emit/Translator.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

/// Neighbouring values of fixed size are copied together, as many as one store writes.
constexpr unsigned maxCopiedBytes = 8;

struct Step {
  Action action;
  /// How many bytes after the value are copied.
  uint8_t bytesAfter = 0;
  AttributeSpec input;
};

struct Plan {
  /// The output abbreviation's code, as a ULEB.
  uint64_t encodedCode = 0;
  uint8_t codeSize = 0;
  bool isCodeProvisional = false;
  /// How many bytes before the first step are copied.
  uint8_t leadingBytes = 0;
  llvm::SmallVector<Step, 0> steps;
};

class Planner {
public:
  void reset(Draft &draft, const SharedAbbreviations &shared, bool sharesTypes);

  const Plan &planFor(const Abbreviation &input, unsigned changes) {
    if (changes < usualChanges)
      if (const Plan *plan = usualPlans[input.number][changes]) [[likely]]
        return *plan;
    return findOrMakePlan(input, changes);
  }

private:
  /// No change, or any mix of the first three.
  static constexpr unsigned usualChanges = DropChildren << 1;

  const Plan &findOrMakePlan(const Abbreviation &input, unsigned changes);
  void makePlan(const Abbreviation &input, unsigned changes, Plan &plan);

  Draft *draft = nullptr;
  const SharedAbbreviations *shared = nullptr;
  Translator translator;
  IntegerMap numbers;
  std::deque<Plan> plans;
  /// By abbreviation, of which units may share many, so only those in `planned` are cleared.
  std::vector<std::array<const Plan *, usualChanges>> usualPlans;
  std::vector<uint32_t> planned;
  llvm::StringMap<uint32_t> ownCodes;
};

} // namespace dsymkit
