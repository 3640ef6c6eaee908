#include "emit/Translator.h"

#include "support/Buffer.h"

namespace dsymkit {
namespace {

bool isDropped(const AttributeSpec &spec, unsigned changes) {
  if (changes & MakeSharedUnit)
    return !llvm::is_contained({DW_AT_language, DW_AT_language_name, DW_AT_language_version},
                               spec.name);
  if (changes & MakeDeclaration)
    return spec.name != DW_AT_name && spec.name != DW_AT_APPLE_runtime_class;
  switch (spec.name) {
  // These describe the input's layout, which the output does not have.
  case DW_AT_sibling:
  case DW_AT_addr_base:
  case DW_AT_GNU_addr_base:
  case DW_AT_str_offsets_base:
  case DW_AT_rnglists_base:
  case DW_AT_loclists_base:
  case DW_AT_GNU_ranges_base:
    return true;
  case DW_AT_low_pc:
  case DW_AT_high_pc:
    return changes & (DropCode | DropBounds);
  case DW_AT_entry_pc:
  case DW_AT_ranges:
  case DW_AT_start_scope:
  case DW_AT_frame_base:
  case DW_AT_LLVM_stmt_sequence:
  case DW_AT_GNU_locviews:
    return changes & DropCode;
  case DW_AT_decl_file:
  case DW_AT_decl_line:
    return changes & DropPlace;
  case DW_AT_APPLE_origin:
    return changes & ReplaceOrigin;
  default:
    return (changes & DropLocation && spec.name == DW_AT_location) ||
           (changes & DropCode && (spec.isLocationList() ||
                                   (spec.kind == ValueKind::Address && spec.name < DW_AT_lo_user)));
  }
}

Action actionForOffset(const AttributeSpec &spec) {
  switch (spec.name) {
  case DW_AT_ranges:
  case DW_AT_start_scope:
    return Action::RangeList;
  case DW_AT_GNU_locviews:
    return Action::LocationViews;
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
    return spec.isLocationList() ? Action::LocationList : Action::SkipUnknownOffset;
  }
}

/// Whether all that a DIE refers to is written before it in its own unit, so that the offsets are
/// known and need no room to spare.
bool refersOnlyBack(UnitGraph &unit, const Die &die, InputOffset offset) {
  bool hasReference = false;
  Cursor cursor = die.values;
  for (const AttributeSpec &spec : die.abbreviation->attributes) {
    Value value = readValue(cursor, spec);
    if (!spec.isReference() || !unit.policy.keepsAttribute(die.tag(), spec))
      continue;
    std::optional<InputOffset> target = die.unit->findTarget(value);
    if (!target || *target < die.unit->firstDie || *target >= offset)
      return false;
    if (PieceRef piece = unit.pieceAt(*target);
        piece && !piece->isLocal() && !(piece->isLeader && piece->isHost) &&
        !(piece->isPinned && spec.name == DW_AT_specification))
      return false;
    hasReference = true;
  }
  return hasReference;
}

} // namespace

unsigned changeByTargets(UnitGraph &unit, const Die &die, InputOffset offset) {
  if (refersOnlyBack(unit, die, offset))
    return ShortenReferences;
  PieceRef declaration = unit.specificationOf(die);
  return declaration && declaration->isPinned ? PinSpecification : 0;
}

bool Translator::poolsProducer() const {
  Value producer = unit->input->root().find(DW_AT_producer, ValueKind::String);
  return producer && producer.spec->form != DW_FORM_string;
}

std::pair<Action, uint16_t> Translator::translateString(uint16_t tag,
                                                        const AttributeSpec &spec) const {
  bool isFolder =
      llvm::is_contained({DW_AT_comp_dir, DW_AT_LLVM_sysroot, DW_AT_LLVM_include_path}, spec.name);
  bool isFile = isUnitType(Tag(tag)) &&
                llvm::is_contained({DW_AT_name, DW_AT_dwo_name, DW_AT_GNU_dwo_name}, spec.name);
  if ((mapsPaths && (isFolder || isFile)) || (isFolder && !unit->source->pathPrefixes.empty()))
    return {Action::Path, DW_FORM_strp};
  // A compiler that pools its unit's producer puts only the shortest strings in place.
  if (spec.form == DW_FORM_string && unit->policy.favoursSize && !mapsPaths && poolsProducer())
    return {Action::Copy, DW_FORM_string};
  if (spec.form == DW_FORM_line_strp && version >= 5)
    return {Action::LineString, DW_FORM_line_strp};
  return {Action::String, DW_FORM_strp};
}

std::pair<Action, uint16_t> Translator::translateConstant(const AttributeSpec &spec) const {
  // gcc gives a length eight bytes, and clang four.
  if (unit->policy.favoursSize && spec.name == DW_AT_high_pc && spec.layout == Layout::Fixed)
    return {Action::Uleb, DW_FORM_udata};
  // A moved DIE may go to a unit of an older version, which lacks some forms.
  if (isMoved && spec.name == DW_AT_decl_file && spec.kind == ValueKind::Constant)
    return {Action::MovedFile, DW_FORM_udata};
  if (isMoved && version < 4 && spec.form == DW_FORM_flag_present)
    return {Action::Uleb, DW_FORM_flag};
  if (isMoved && version < 5 && spec.form == DW_FORM_implicit_const)
    return spec.implicitValue < 0 ? std::pair(Action::Sleb, DW_FORM_sdata)
                                  : std::pair(Action::Uleb, DW_FORM_udata);
  // Before DWARF 4, these two would make it the offset of a location list.
  if (isMoved && version < 4 && spec.name == DW_AT_data_member_location &&
      (spec.form == DW_FORM_data4 || spec.form == DW_FORM_data8))
    return {Action::Uleb, DW_FORM_udata};
  if (isMoved && version < 5 && spec.form == DW_FORM_data16)
    return {Action::CopyBlock, DW_FORM_block};
  return {spec.layout == Layout::Counted ? Action::CopyBlock : Action::Copy, spec.form};
}

std::pair<Action, uint16_t> Translator::translate(uint16_t tag, const AttributeSpec &spec,
                                                  unsigned changes) const {
  bool isModuleId = spec.name == DW_AT_dwo_id || spec.name == DW_AT_GNU_dwo_id;
  if (isDropped(spec, changes) || (isModuleId && !unit->policy.keepsModuleIds) ||
      !unit->policy.keepsAttribute(tag, spec) || unit->input->ignores(spec))
    return {Action::Skip, 0};

  switch (spec.kind) {
  case ValueKind::String:
    return translateString(tag, spec);
  case ValueKind::Reference:
    if (changes & ShortenReferences)
      return {Action::ShortReference, DW_FORM_ref_udata};
    // Where types are shared, any reference may turn out to leave the unit.
    if ((unit->family == Family::Unshared && spec.form != DW_FORM_ref_addr) ||
        (changes & PinSpecification && spec.name == DW_AT_specification))
      return {Action::UnitReference, DW_FORM_ref4};
    return {unit->danglingTargets.empty() ? Action::SectionReference : Action::CheckedReference,
            DW_FORM_ref_addr};
  case ValueKind::Address:
    if (mayIndexAddresses(*unit) && spec.form != DW_FORM_addr && spec.name < DW_AT_lo_user)
      return {Action::AddressIndex, DW_FORM_addrx};
    return {Action::Address, DW_FORM_addr};
  case ValueKind::Expression:
    return {Action::Expression, version >= 4 ? DW_FORM_exprloc : DW_FORM_block};
  case ValueKind::SectionOffset:
    if (Action action = actionForOffset(spec); action != Action::SkipUnknownOffset && !isMoved)
      return {action, offsetForm()};
    return {Action::SkipUnknownOffset, 0};
  default:
    return translateConstant(spec);
  }
}

std::string Translator::declarationOf(const Abbreviation &input, unsigned changes,
                                      const AttributeSet &damaged) const {
  Buffer out;
  out.reserve(64);
  auto declare = [&](uint16_t name, uint16_t form) {
    out.uleb(name);
    out.uleb(form);
  };
  out.uleb(input.tag);
  out.u8(changes & AddChildren || (input.hasChildren && !(changes & DropChildren)));
  for (auto [position, spec] : llvm::enumerate(input.attributes)) {
    uint16_t form = damaged[position] ? 0 : translate(input.tag, spec, changes).second;
    if (form != 0)
      declare(spec.name, form);
    if (form == DW_FORM_implicit_const)
      out.sleb(spec.implicitValue);
  }

  if (changes & MakeDeclaration)
    declare(DW_AT_declaration, version >= 4 ? DW_FORM_flag_present : DW_FORM_flag);
  if (changes & AddLinkageName)
    declare(version >= 4 ? DW_AT_linkage_name : DW_AT_MIPS_linkage_name, DW_FORM_strp);
  if (changes & MakeSharedUnit)
    declare(DW_AT_name, DW_FORM_strp);
  if (changes & ReplaceOrigin)
    declare(DW_AT_APPLE_origin, DW_FORM_strp);
  if (changes & (AddBounds | AddRanges))
    declare(DW_AT_low_pc, DW_FORM_addr);
  if (changes & AddBounds)
    declare(DW_AT_high_pc, version >= 4 ? DW_FORM_data4 : DW_FORM_addr);
  if (changes & AddRanges)
    declare(DW_AT_ranges, offsetForm());
  if (changes & AddAddressTable)
    declare(DW_AT_addr_base, DW_FORM_sec_offset);
  if (changes & MakeSharedUnit)
    declare(DW_AT_stmt_list, offsetForm());
  declare(0, 0);
  return asText(out.bytes()).str();
}

} // namespace dsymkit
