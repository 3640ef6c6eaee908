#include "select/Shapes.h"

namespace dsymkit {
namespace {

Role roleOf(const Abbreviation &abbreviation) {
  switch (abbreviation.tag) {
  case DW_TAG_subprogram:
    return abbreviation.has(IsDeclaration) ? Role::None : Role::Function;
  case DW_TAG_label:
    return abbreviation.has(HasLowPc) ? Role::Label : Role::None;
  case DW_TAG_variable:
  case DW_TAG_constant:
    return abbreviation.has(HasLocationExpression | HasConstValue) ? Role::Variable : Role::None;
  case DW_TAG_base_type:
  case DW_TAG_imported_module:
  case DW_TAG_imported_declaration:
  case DW_TAG_imported_unit:
    return Role::Always;
  default:
    return Role::None;
  }
}

PieceKind kindOf(const Abbreviation &abbreviation, Setting setting) {
  bool isInClass = setting == InClass;
  auto tag = Tag(abbreviation.tag);
  if (!isInClass && (tag == DW_TAG_namespace || tag == DW_TAG_module || isUnitType(tag)))
    return PieceKind::Scope;
  if (setting == InUnsharedScope)
    return PieceKind::Subtree;
  switch (tag) {
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
    return PieceKind::Class;
  case DW_TAG_template_type_parameter:
  case DW_TAG_template_value_parameter:
  case DW_TAG_GNU_template_template_param:
  case DW_TAG_GNU_template_parameter_pack:
    return isInClass ? PieceKind::TemplateParameter : PieceKind::Subtree;
  case DW_TAG_subprogram:
    return isInClass && abbreviation.has(IsDeclaration) ? PieceKind::Method : PieceKind::Subtree;
  case DW_TAG_variable:
  case DW_TAG_template_alias:
  case DW_TAG_imported_declaration:
    return PieceKind::Subtree;
  default:
    bool isStaticMember = tag == DW_TAG_member && abbreviation.has(IsDeclaration);
    return !isInClass || isStaticMember || isType(tag) ? PieceKind::Subtree : PieceKind::Field;
  }
}

Stride::Kind strideKindOf(const AttributeSpec &spec) {
  if (spec.form == DW_FORM_exprloc)
    return Stride::Exprloc;
  return spec.layout == Layout::Uleb && !spec.isLink() ? Stride::Uleb : Stride::Other;
}

} // namespace

Shapes::Shapes(const DebugInfo &info) {
  shapes.reserve(info.abbreviations().size());
  for (const Abbreviation &abbreviation : info.abbreviations()) {
    Shape &shape = shapes.emplace_back();
    shape.hasChildren = abbreviation.hasChildren;
    shape.role = roleOf(abbreviation);
    for (Setting setting : {InUnsharedScope, InSharedScope, InClass})
      shape.kindIn[setting] = kindOf(abbreviation, setting);
    addStrides(abbreviation, shape);
  }
  const Stride *next = strides.data();
  for (Shape &shape : shapes)
    shape.strides = std::exchange(next, next + shape.strideCount);
}

std::vector<uint32_t> Shapes::useCounts() const {
  std::vector<uint32_t> counts;
  counts.reserve(shapes.size());
  for (const Shape &shape : shapes)
    counts.push_back(shape.useCount);
  return counts;
}

void Shapes::addStrides(const Abbreviation &abbreviation, Shape &shape) {
  FixedRun *run = &shape.leading;
  for (const AttributeSpec &spec : abbreviation.attributes) {
    shape.hasLocationList |= spec.isLocationList();
    bool fitsRun = spec.hasFixedSize() && (!spec.isLink() || spec.form == DW_FORM_ref4);
    if (!fitsRun || (spec.isLink() && run->hasReference)) {
      Stride::Kind kind = fitsRun ? Stride::Nothing : strideKindOf(spec);
      run = &strides.emplace_back(Stride{&spec, {}, kind}).after;
      ++shape.strideCount;
    }
    if (!fitsRun)
      continue;
    run->size += spec.size;
    run->referenceFromEnd += run->hasReference ? spec.size : 0;
    run->hasReference |= spec.isLink();
  }
}

} // namespace dsymkit
