#include "emit/Plans.h"

namespace dsymkit {

void Planner::reset(UnitBuilder &unitBuilder, const SharedAbbreviations &abbreviations) {
  builder = &unitBuilder;
  shared = &abbreviations;
  translator = Translator(*builder->graph, builder->indexesStrings);
  numbers.reset();
  plans.clear();
  for (uint32_t number : std::exchange(planned, {}))
    usualPlans[number] = {};
  usualPlans.resize(std::max(usualPlans.size(), builder->source->info->abbreviations().size()));
  ownCodes.clear();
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
    if (action == Action::SkipUnknownOffset) {
      if (builder->stretch.continuesUnit())
        fail("only a unit that is written whole can warn");
      builder->graph->warn(WarningId::UnknownAttribute,
                           "an attribute points into an unknown section",
                           "attribute " + hex(spec.name) + " is left out");
    }
    uint8_t &copied = plan.steps.empty() ? plan.leadingBytes : plan.steps.back().bytesAfter;
    if (action == Action::Copy && spec.hasFixedSize() && copied + spec.size <= maxCopiedBytes)
      copied += spec.size;
    else
      plan.steps.push_back({action, 0, spec});
  }
  plan.code = codeFor(translator.declarationOf(input, changes, damaged));
}

AbbreviationCode Planner::codeFor(StringRef declaration) {
  AbbreviationCode result;
  uint32_t code = shared->commonCodeOf(declaration);
  if (code == 0) {
    auto [own, isNew] =
        ownCodes.try_emplace(declaration, shared->commonCount() + ownCodes.size() + 1);
    if (isNew)
      builder->ownDeclarations.emplace_back(declaration);
    code = own->second;
    result.isProvisional = true;
  }
  result.size = llvm::encodeULEB128(code, reinterpret_cast<uint8_t *>(&result.encoded));
  return result;
}

} // namespace dsymkit
