#include "emit/Plans.h"

namespace dsymkit {

void Planner::reset() {
  translator = Translator(*builder.graph, builder.context->prefixMap,
                          builder.isMoved ? std::optional(builder.version) : std::nullopt);
  numbers.reset();
  plans.clear();
  for (uint32_t number : std::exchange(planned, {}))
    usualPlans[number] = {};
  usualPlans.resize(std::max(usualPlans.size(), builder.source->info->abbreviations().size()));
}

const Plan &Planner::findOrMakePlan(const Abbreviation &input, unsigned changes) {
  const Plan &plan = plans[numbers.findOrAdd(uint64_t(input.number) << 16 | changes, [&] {
    makePlan(input, changes, {}, plans.emplace_back());
    return plans.size() - 1;
  })];
  if (changes < usualChanges) {
    usualPlans[input.number][changes] = &plan;
    planned.push_back(input.number);
  }
  return plan;
}

const Plan &Planner::planWithout(const AttributeSet &damaged, const Abbreviation &input,
                                 unsigned changes) {
  makePlan(input, changes, damaged, planForDamage = {});
  return planForDamage;
}

void Planner::makePlan(const Abbreviation &input, unsigned changes, const AttributeSet &damaged,
                       Plan &plan) {
  plan.steps.reserve(input.attributes.size());
  for (auto [position, spec] : llvm::enumerate(input.attributes)) {
    Action action =
        damaged[position] ? Action::Skip : translator.translate(input.tag, spec, changes).first;
    if (action == Action::LocationViews && !plan.steps.empty() &&
        plan.steps.back().action == Action::LocationList && plan.steps.back().bytesAfter == 0) {
      plan.steps.back().action = Action::LocationListAndViews;
      action = Action::Skip;
    }
    if (action == Action::SkipUnknownOffset)
      builder.warn(WarningId::UnknownAttribute, "an attribute points into an unknown section",
                   "attribute " + hex(spec.name) + " is left out");
    uint8_t &copied = plan.steps.empty() ? plan.leadingBytes : plan.steps.back().bytesAfter;
    if (action == Action::Copy && spec.hasFixedSize() && copied + spec.size <= maxCopiedBytes)
      copied += spec.size;
    else
      plan.steps.push_back({action, 0, spec});
  }
  plan.code = builder.codeFor(translator.declarationOf(input, changes, damaged));
}

} // namespace dsymkit
