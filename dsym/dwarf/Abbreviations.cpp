#include "dwarf/Abbreviations.h"

namespace dsymkit {
namespace {

// Attributes can take no bytes, so without a limit a small file could ask for unbounded work.
constexpr size_t maxAttributes = 255;

unsigned traitsOfName(const AttributeSpec &spec) {
  auto ifKind = [&](ValueKind kind, Trait trait) {
    return spec.kind == kind ? uint32_t(trait) : 0;
  };
  switch (spec.name) {
  case DW_AT_name:
    return ifKind(ValueKind::String, HasName);
  case DW_AT_linkage_name:
  case DW_AT_MIPS_linkage_name:
    return ifKind(ValueKind::String, HasLinkageName);
  case DW_AT_specification:
    return spec.kind == ValueKind::Reference ? HasOrigin | HasSpecification : 0;
  case DW_AT_abstract_origin:
    return ifKind(ValueKind::Reference, HasOrigin);
  case DW_AT_low_pc:
    return ifKind(ValueKind::Address, HasLowPc);
  case DW_AT_ranges:
    return ifKind(ValueKind::SectionOffset, HasRanges);
  case DW_AT_location:
    return ifKind(ValueKind::Expression, HasLocationExpression);
  case DW_AT_const_value:
    return HasConstValue;
  case DW_AT_declaration:
    return IsDeclaration;
  case DW_AT_external:
    return IsExternal;
  case DW_AT_LLVM_stmt_sequence:
    return HasLineSequence;
  case DW_AT_vtable_elem_location:
    return HasVtableSlot;
  case DW_AT_artificial:
    return IsArtificial;
  case DW_AT_byte_size:
    return HasByteSize;
  case DW_AT_APPLE_runtime_class:
    return HasRuntimeClass;
  case DW_AT_inline:
    return IsAbstractInstance;
  default:
    return 0;
  }
}

unsigned traitsOfKind(ValueKind kind) {
  return (kind == ValueKind::Expression ? uint32_t(HasExpression) : 0) |
         (kind == ValueKind::SectionOffset ? uint32_t(HasSectionOffset) : 0) |
         (kind == ValueKind::Signature ? uint32_t(HasSignature) : 0) |
         (kind == ValueKind::Address ? uint32_t(HasAddress) : 0);
}

Stride::Kind strideKindOf(const AttributeSpec &spec) {
  if (spec.form == DW_FORM_exprloc)
    return Stride::Exprloc;
  return spec.layout == Layout::Uleb && !spec.isReference() ? Stride::Uleb : Stride::Other;
}

} // namespace

Abbreviation::Abbreviation(uint16_t tag, bool hasChildren, std::span<const AttributeSpec> specs)
    : tag(tag), hasChildren(hasChildren), attributes(specs.begin(), specs.end()) {
  FixedValues *fixed = &leading;
  for (const AttributeSpec &spec : attributes) {
    traits |= traitsOfName(spec) | traitsOfKind(spec.kind) |
              (spec.isLocationList() ? uint32_t(HasLocationList) : 0);
    bool isFixed = spec.hasFixedSize() && (!spec.isReference() || spec.form == DW_FORM_ref4);
    if (!isFixed || (spec.isReference() && fixed->hasReference))
      fixed = &strides.emplace_back(Stride{&spec, {}, isFixed ? Stride::None : strideKindOf(spec)})
                   .after;
    if (!isFixed)
      continue;
    fixed->size += spec.size;
    fixed->referenceFromEnd += fixed->hasReference ? spec.size : 0;
    fixed->hasReference |= spec.isReference();
  }
}

AbbreviationTable::Declaration AbbreviationTable::readDeclaration(Cursor &cursor,
                                                                  Encoding encoding) {
  uint64_t tag = cursor.uleb();
  if (tag == 0 || tag > UINT16_MAX)
    cursor.reject("invalid tag " + hex(tag));
  bool hasChildren = cursor.u8() != DW_CHILDREN_no;

  llvm::SmallVector<AttributeSpec, 16> specs;
  while (true) {
    uint64_t name = cursor.uleb();
    uint64_t form = cursor.uleb();
    if (name == 0 && form == 0)
      break;
    if (name == 0)
      cursor.reject("an attribute has no name");
    if (specs.size() == maxAttributes)
      cursor.reject("more than " + Twine(maxAttributes) + " attributes in one abbreviation");
    AttributeSpec spec = describeAttribute(
        name, form == DW_FORM_indirect ? uint64_t(DW_FORM_udata) : form, encoding);
    spec.form = form;
    if (form == DW_FORM_implicit_const)
      spec.implicitValue = cursor.sleb();
    specs.push_back(spec);
  }
  return {uint16_t(tag), hasChildren, std::move(specs)};
}

AbbreviationTable::AbbreviationTable(Cursor cursor, Encoding encoding,
                                     std::deque<Abbreviation> &storage)
    : first(storage.size()) {
  while (uint64_t code = cursor.uleb()) {
    if (code > UINT32_MAX || find(code) || indirect.contains(code))
      cursor.reject("invalid or repeated abbreviation code " + Twine(code));
    Declaration read = readDeclaration(cursor, encoding);
    if (llvm::any_of(read.specs,
                     [](const AttributeSpec &spec) { return spec.form == DW_FORM_indirect; })) {
      indirect.emplace(code, std::move(read));
      continue;
    }
    Abbreviation &abbreviation = storage.emplace_back(read.tag, read.hasChildren, read.specs);
    abbreviation.number = storage.size() - 1;
    traits |= abbreviation.traits;
    if (code == consecutive.size() + 1)
      consecutive.push_back(&abbreviation);
    else
      scattered[code] = &abbreviation;
  }
}

const Abbreviation *AbbreviationTable::resolveIndirect(uint64_t code, Cursor values,
                                                       Encoding encoding,
                                                       std::deque<Abbreviation> *storage) const {
  auto found = indirect.find(code);
  if (found == indirect.end())
    return nullptr;
  const Declaration &declaration = found->second;
  std::vector<uint64_t> forms;
  std::vector<AttributeSpec> specs;
  for (AttributeSpec spec : declaration.specs) {
    if (spec.form == DW_FORM_indirect) {
      // The form's number passes for a DW_AT_sibling, which everything steps over.
      specs.push_back(describeAttribute(DW_AT_sibling, DW_FORM_udata, encoding));
      spec = describeAttribute(spec.name, forms.emplace_back(values.uleb()), encoding);
    }
    readValue(values, specs.emplace_back(spec));
  }
  if (specs.size() > maxAttributes)
    values.reject("more than " + Twine(maxAttributes) + " attributes and forms in one DIE");
  if (auto known = declaration.resolved.find(forms); known != declaration.resolved.end())
    return known->second;
  if (!storage)
    return nullptr;
  Abbreviation &made = storage->emplace_back(declaration.tag, declaration.hasChildren, specs);
  made.number = storage->size() - 1;
  return declaration.resolved[forms] = &made;
}

const Abbreviation *AbbreviationTable::findScattered(uint64_t code) const {
  return code > UINT32_MAX ? nullptr : scattered.lookup(code);
}

} // namespace dsymkit
