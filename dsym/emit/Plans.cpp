#include "emit/Plans.h"

namespace dsymkit {

void Planner::reset(Draft &unitDraft, const SharedAbbreviations &abbreviations, bool sharesTypes) {
  draft = &unitDraft;
  shared = &abbreviations;
  translator = Translator(*draft->unit, sharesTypes, !draft->code->all().empty());
  numbers.reset();
  plans.clear();
  for (uint32_t number : std::exchange(planned, {}))
    usualPlans[number] = {};
  usualPlans.resize(std::max(usualPlans.size(), draft->object->input.info->abbreviations().size()));
  ownCodes.clear();
}

const Plan &Planner::findOrMakePlan(const Abbreviation &input, unsigned changes) {
  const Plan &plan = plans[numbers.findOrAdd(uint64_t(input.number) << 8 | changes, [&] {
    makePlan(input, changes, plans.emplace_back());
    return plans.size() - 1;
  })];
  if (changes < usualChanges) {
    usualPlans[input.number][changes] = &plan;
    planned.push_back(input.number);
  }
  return plan;
}

void Planner::makePlan(const Abbreviation &input, unsigned changes, Plan &plan) {
  plan.steps.reserve(input.attributes.size());
  for (const AttributeSpec &spec : input.attributes) {
    Action action = translator.translate(spec, changes).first;
    if (action == Action::SkipUnknownOffset)
      draft->warn("attribute " + hex(spec.name) +
                  " points into an unknown section, and is left out");
    uint8_t &copied = plan.steps.empty() ? plan.leadingBytes : plan.steps.back().bytesAfter;
    if (action == Action::Copy && spec.hasFixedSize() && copied + spec.size <= maxCopiedBytes)
      copied += spec.size;
    else
      plan.steps.push_back({action, 0, spec});
  }

  std::string declaration = translator.declarationOf(input, changes);
  uint32_t code = shared->commonCodeOf(declaration);
  if (code == 0) {
    auto [own, isNew] =
        ownCodes.try_emplace(declaration, shared->commonCount() + ownCodes.size() + 1);
    if (isNew)
      draft->ownDeclarations.push_back(std::move(declaration));
    code = own->second;
    plan.isCodeProvisional = shared->commonCount() > 0;
  }
  plan.codeSize = llvm::encodeULEB128(code, reinterpret_cast<uint8_t *>(&plan.encodedCode));
}

} // namespace dsymkit
