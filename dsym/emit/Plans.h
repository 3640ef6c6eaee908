// A unit has thousands of DIEs for each abbreviation, so what to do with every attribute is worked
// out once: a plan is the output abbreviation, and the steps that turn input values into its own.
#pragma once

#include "emit/ShardBuilder.h"
#include "emit/Translator.h"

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
  AbbreviationCode code;
  /// How many bytes before the first step are copied.
  uint8_t leadingBytes = 0;
  std::vector<Step> steps;
};

class Planner {
public:
  explicit Planner(ShardBuilder &builder) : builder(builder) {}

  /// Call it whenever the builder has a new shard or a new version.
  void reset();

  const Plan &planFor(const Abbreviation &input, unsigned changes) {
    if (changes < usualChanges)
      if (const Plan *plan = usualPlans[input.number][changes]) [[likely]]
        return *plan;
    return findOrMakePlan(input, changes);
  }

  /// For one DIE only. The plan lasts until the next call.
  const Plan &planWithout(const AttributeSet &damaged, const Abbreviation &input, unsigned changes);

private:
  /// No change, or any mix of the first three.
  static constexpr unsigned usualChanges = DropChildren << 1;

  const Plan &findOrMakePlan(const Abbreviation &input, unsigned changes);
  void makePlan(const Abbreviation &input, unsigned changes, const AttributeSet &damaged,
                Plan &plan);

  ShardBuilder &builder;
  Translator translator;
  Plan planForDamage;
  IntegerMap numbers;
  std::deque<Plan> plans;
  /// By abbreviation, of which units may share many, so only those in `planned` are cleared.
  std::vector<std::array<const Plan *, usualChanges>> usualPlans;
  std::vector<uint32_t> planned;
};

} // namespace dsymkit
