#include "emit/Translator.h"

#include "select/Backtraces.h"
#include "support/Buffer.h"

namespace dsymkit {
namespace {

bool describesCode(const AttributeSpec &spec) {
  return (spec.kind == ValueKind::Address && spec.name < DW_AT_lo_user) ||
         llvm::is_contained({DW_AT_high_pc, DW_AT_entry_pc, DW_AT_ranges, DW_AT_start_scope,
                             DW_AT_frame_base, DW_AT_LLVM_stmt_sequence, DW_AT_GNU_locviews},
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
         (changes & DropBounds && (spec.name == DW_AT_low_pc || spec.name == DW_AT_high_pc)) ||
         (changes & ReplaceOrigin && spec.name == DW_AT_APPLE_origin) ||
         (changes & DropLocation && spec.name == DW_AT_location);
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
    if (!spec.isReference() ||
        (unit.source->keepsOnlyBacktraces && !isBacktraceAttribute(die.tag(), spec)))
      continue;
    std::optional<InputOffset> target = die.unit->findTarget(value);
    if (!target || *target < die.unit->firstDie || *target >= offset)
      return false;
    if (PieceRef piece = unit.pieceAt(*target);
        piece && !piece->isLocal() && !(piece->isWinner && piece->isHost))
      return false;
    hasReference = true;
  }
  return hasReference;
}

} // namespace

// gdb looks an inherited file number up in the definition's unit, wherever the declaration is.
Value inheritedFileOf(UnitGraph &unit, const Die &die) {
  if (!die.has(HasSpecification) || die.find(DW_AT_decl_file, ValueKind::Constant))
    return {};
  auto target = die.unit->findTarget(die.find(DW_AT_specification, ValueKind::Reference));
  PieceRef declaration = target && die.unit->contains(*target) ? unit.pieceAt(*target) : PieceRef();
  if (!declaration || declaration->isLocal())
    return {};
  return die.unit->dieAt(*target).find(DW_AT_decl_file, ValueKind::Constant);
}

unsigned changeByTargets(UnitGraph &unit, const Die &die, InputOffset offset) {
  if (refersOnlyBack(unit, die, offset))
    return ShortenReferences;
  return inheritedFileOf(unit, die) ? AddFile : 0;
}

std::pair<Action, uint16_t> Translator::translate(uint16_t tag, const AttributeSpec &spec,
                                                  unsigned changes) const {
  // GNU addr2line misreads the strings that come before this, so it stays where the input has it.
  if (spec.name == DW_AT_str_offsets_base && changes & ReplaceBases && indexesStrings && isLinked)
    return {Action::StringOffsets, DW_FORM_sec_offset};
  if (isDropped(spec, changes) || (keepsOnlyBacktraces && !isBacktraceAttribute(tag, spec)))
    return {Action::Skip, 0};
  switch (spec.kind) {
  case ValueKind::String:
    if (remapsPaths &&
        llvm::is_contained({DW_AT_comp_dir, DW_AT_LLVM_sysroot, DW_AT_LLVM_include_path},
                           spec.name))
      return {Action::Path, stringForm()};
    if (spec.form == DW_FORM_line_strp)
      return {Action::LineString, DW_FORM_line_strp};
    return {Action::String, stringForm()};
  case ValueKind::Reference:
    if (changes & ShortenReferences)
      return {Action::ShortReference, DW_FORM_ref_udata};
    if (sharesTypes || spec.form == DW_FORM_ref_addr)
      return {Action::SectionReference, DW_FORM_ref_addr};
    return {Action::UnitReference, DW_FORM_ref4};
  case ValueKind::Address:
    if (indexesAddresses && spec.form != DW_FORM_addr && spec.name < DW_AT_lo_user)
      return {Action::AddressIndex, DW_FORM_addrx};
    return {Action::Address, DW_FORM_addr};
  case ValueKind::Expression:
    return {Action::Expression, version >= 4 ? DW_FORM_exprloc : DW_FORM_block};
  case ValueKind::SectionOffset:
    if (Action action = actionForOffset(spec); action != Action::SkipUnknownOffset)
      return {action, offsetForm()};
    return {Action::SkipUnknownOffset, 0};
  default:
    // gcc gives a length eight bytes, and clang four.
    if (isLinked && spec.name == DW_AT_high_pc && spec.layout == Layout::Fixed)
      return {Action::Uleb, DW_FORM_udata};
    return {spec.layout == Layout::Counted ? Action::CopyBlock : Action::Copy, spec.form};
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
  if (changes & AddFile)
    declare(DW_AT_decl_file, DW_FORM_udata);
  if (changes & AddLinkageName)
    declare(version >= 4 ? DW_AT_linkage_name : DW_AT_MIPS_linkage_name, stringForm());
  if (changes & AddName)
    declare(DW_AT_name, stringForm());
  if (changes & ReplaceOrigin)
    declare(DW_AT_APPLE_origin, stringForm());
  if (changes & (AddBounds | AddRanges))
    declare(DW_AT_low_pc, DW_FORM_addr);
  if (changes & AddBounds)
    declare(DW_AT_high_pc, version >= 4 ? DW_FORM_data4 : DW_FORM_addr);
  if (changes & AddRanges)
    declare(DW_AT_ranges, offsetForm());
  if (changes & ReplaceBases && indexesStrings && !isLinked)
    declare(DW_AT_str_offsets_base, DW_FORM_sec_offset);
  if (changes & ReplaceBases && indexesAddresses && hasCode)
    declare(DW_AT_addr_base, DW_FORM_sec_offset);
  declare(0, 0);
  return asText(out.bytes()).str();
}

} // namespace dsymkit
