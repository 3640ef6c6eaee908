#include "reindex/GdbScan.h"

namespace dsymkit {
namespace {

bool isSymbol(const Die &die, bool isLocal) {
  switch (die.tag()) {
  case DW_TAG_subprogram:
    return !die.has(IsDeclaration) && (!isLocal || die.has(HasLowPc | HasRanges));
  case DW_TAG_entry_point:
    return die.has(HasName);
  case DW_TAG_module:
    return isInFortran(*die.unit) && !die.has(IsDeclaration);
  case DW_TAG_inlined_subroutine: {
    // Otherwise the unit has a DIE of its own for the function.
    Value origin = die.find(DW_AT_abstract_origin, ValueKind::Reference);
    return origin && !die.unit->contains(die.unit->target(origin));
  }
  case DW_TAG_variable:
  case DW_TAG_constant:
    return !isLocal && (!die.has(IsDeclaration) || die.has(HasConstValue | IsExternal));
  case DW_TAG_namespace:
    return !isLocal;
  case DW_TAG_enumerator:
  case DW_TAG_imported_declaration:
    return !isLocal && die.has(HasName);
  default:
    return !isLocal && die.has(HasName | HasLinkageName | HasOrigin) &&
           (!die.has(IsDeclaration) || die.abbreviation->hasChildren) && isType(Tag(die.tag()));
  }
}

bool qualifiesItsChildren(const Die &die) {
  switch (die.tag()) {
  case DW_TAG_namespace:
    return true;
  case DW_TAG_module:
    return isInFortran(*die.unit);
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
    return die.has(HasName | HasLinkageName | HasOrigin | HasSignature);
  case DW_TAG_enumeration_type:
    return die.find(DW_AT_enum_class, ValueKind::Constant).number;
  default:
    return false;
  }
}

} // namespace

GdbScope GdbScan::add(const Die &die, InputOffset offset, GdbScope parent) {
  uint16_t tag = die.tag();
  if (tag == DW_TAG_formal_parameter || tag == DW_TAG_template_type_parameter)
    return parent;
  if (changes.empty() || changes.back().scope != parent.die)
    changes.push_back({offset, parent.die});
  if (tag == DW_TAG_imported_unit) {
    if (Value import = die.find(DW_AT_import, ValueKind::Reference))
      imports.push_back(die.unit->target(import));
  } else if (isSymbol(die, parent.isLocal)) {
    symbols.push_back(offset);
  }
  if (tag == DW_TAG_subprogram && isInFortran(*die.unit))
    return {offset, true};
  if (parent.isLocal || tag == DW_TAG_subprogram)
    return {parent.die, true};
  return qualifiesItsChildren(die) ? GdbScope{offset} : parent;
}

std::optional<InputOffset> GdbScan::scopeOf(InputOffset offset) const {
  auto after =
      llvm::partition_point(changes, [&](const ScopeChange &each) { return each.start <= offset; });
  if (after == changes.begin() || after[-1].scope.value == 0)
    return std::nullopt;
  return after[-1].scope;
}

} // namespace dsymkit
