#include "emit/Plans.h"

namespace dsymkit {
namespace {

bool describesCode(const AttributeSpec &spec) {
  return spec.kind == ValueKind::Address ||
         llvm::is_contained({DW_AT_high_pc, DW_AT_entry_pc, DW_AT_ranges, DW_AT_start_scope,
                             DW_AT_frame_base, DW_AT_LLVM_stmt_sequence},
                            spec.name) ||
         spec.isLocationList();
}

bool isDropped(const AttributeSpec &spec, unsigned changes) {
  // These describe the input's layout, which the output does not have.
  if (llvm::is_contained({DW_AT_sibling, DW_AT_dwo_id, DW_AT_GNU_dwo_id, DW_AT_addr_base,
                          DW_AT_GNU_addr_base, DW_AT_str_offsets_base, DW_AT_rnglists_base,
                          DW_AT_loclists_base, DW_AT_GNU_ranges_base},
                         spec.name))
    return true;
  if (changes & MakeDeclaration)
    return spec.name != DW_AT_name && spec.name != DW_AT_APPLE_runtime_class;
  return (changes & DropCode && describesCode(spec)) ||
         (changes & DropLocation && spec.name == DW_AT_location);
}

} // namespace

void Planner::reset(Draft &unitDraft, bool unitSharesTypes) {
  draft = &unitDraft;
  version = draft->unit->encoding.version;
  sharesTypes = unitSharesTypes;
  numbers.reset();
  plans.clear();
  for (uint32_t number : std::exchange(planned, {}))
    usualPlans[number] = {};
  usualPlans.resize(draft->object->input.info->abbreviations().size());
  codes.clear();
}

uint16_t Planner::offsetForm() const { return version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4; }

std::pair<Action, uint16_t> Planner::convert(const AttributeSpec &spec) const {
  switch (spec.kind) {
  case ValueKind::String:
    if (spec.form == DW_FORM_line_strp)
      return {Action::LineString, DW_FORM_line_strp};
    if (version >= 5)
      return {Action::StringIndex, DW_FORM_strx};
    return {Action::StringOffset, DW_FORM_strp};
  case ValueKind::Reference:
    if (sharesTypes || spec.form == DW_FORM_ref_addr)
      return {Action::SectionReference, DW_FORM_ref_addr};
    return {Action::UnitReference, DW_FORM_ref4};
  case ValueKind::Address:
    if (version >= 5 && spec.form != DW_FORM_addr)
      return {Action::AddressIndex, DW_FORM_addrx};
    return {Action::Address, DW_FORM_addr};
  case ValueKind::Expression:
    return {Action::Expression, version >= 4 ? DW_FORM_exprloc : DW_FORM_block};
  case ValueKind::SectionOffset:
    return {convertOffset(spec), offsetForm()};
  default:
    return {spec.layout == Layout::Counted ? Action::CopyBlock : Action::Copy, spec.form};
  }
}

Action Planner::convertOffset(const AttributeSpec &spec) const {
  switch (spec.name) {
  case DW_AT_ranges:
  case DW_AT_start_scope:
    return Action::RangeList;
  case DW_AT_stmt_list:
    return Action::LineTable;
  case DW_AT_LLVM_stmt_sequence:
    return Action::LineSequence;
  case DW_AT_macro_info:
    return Action::MacroInfo;
  case DW_AT_macros:
  case DW_AT_GNU_macros:
    return Action::Macros;
  default:
    if (mayHoldLocationList(spec.name))
      return Action::LocationList;
    draft->warn("attribute " + hex(spec.name) + " points into an unknown section, and is left out");
    return Action::Skip;
  }
}

void Planner::declare(uint16_t name, uint16_t form) {
  declaration.uleb(name);
  declaration.uleb(form);
}

void Planner::declareAdditions(unsigned changes) {
  if (changes & MakeDeclaration)
    declare(DW_AT_declaration, version >= 4 ? DW_FORM_flag_present : DW_FORM_flag);
  if (changes & (AddBounds | AddRanges))
    declare(DW_AT_low_pc, DW_FORM_addr);
  if (changes & AddBounds)
    declare(DW_AT_high_pc, version >= 4 ? DW_FORM_data4 : DW_FORM_addr);
  if (changes & AddRanges)
    declare(DW_AT_ranges, offsetForm());
  if (changes & ReplaceBases && version >= 5) {
    declare(DW_AT_str_offsets_base, DW_FORM_sec_offset);
    if (!draft->code->all().empty())
      declare(DW_AT_addr_base, DW_FORM_sec_offset);
  }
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
  declaration.clear();
  declaration.uleb(input.tag);
  declaration.u8(input.hasChildren && !(changes & DropChildren));
  for (const AttributeSpec &spec : input.attributes) {
    auto [action, form] =
        isDropped(spec, changes) ? std::pair(Action::Skip, spec.form) : convert(spec);
    uint8_t &copied = plan.steps.empty() ? plan.leadingBytes : plan.steps.back().bytesAfter;
    if (action == Action::Copy && spec.hasFixedSize() && copied + spec.size <= maxCopiedBytes)
      copied += spec.size;
    else
      plan.steps.push_back({action, 0, spec});
    if (action == Action::Skip)
      continue;
    declare(spec.name, form);
    if (form == DW_FORM_implicit_const)
      declaration.sleb(spec.implicitValue);
  }
  declareAdditions(changes);
  declare(0, 0);

  auto [entry, isNew] = codes.try_emplace(asText(declaration.bytes()), codes.size() + 1);
  plan.codeSize =
      llvm::encodeULEB128(entry->second, reinterpret_cast<uint8_t *>(&plan.encodedCode));
  if (isNew) {
    (*draft)[Part::Abbrev].uleb(entry->second);
    (*draft)[Part::Abbrev].append(declaration.bytes());
  }
}

} // namespace dsymkit
