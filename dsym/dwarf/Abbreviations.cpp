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
  case DW_AT_reference:
    return IsLvalueQualified;
  case DW_AT_rvalue_reference:
    return IsRvalueQualified;
  case DW_AT_inline:
    return IsAbstractInstance;
  default:
    return 0;
  }
}

/// Whether the attribute is a flag that a trait stands for. Only a declaration's linkage matters,
/// which spares Go, whose every function spells that flag out.
bool isTraitFlag(const AttributeSpec &spec, std::span<const AttributeSpec> all) {
  if (spec.kind != ValueKind::Constant)
    return false;
  if (spec.name == DW_AT_external)
    return llvm::any_of(all, [](auto &other) { return other.name == DW_AT_declaration; });
  return llvm::is_contained(
      {DW_AT_declaration, DW_AT_artificial, DW_AT_reference, DW_AT_rvalue_reference}, spec.name);
}

bool isExplicitFlag(const AttributeSpec &spec, std::span<const AttributeSpec> all) {
  return spec.layout != Layout::Implicit && isTraitFlag(spec, all);
}

bool hasClearFlag(const Abbreviation &abbreviation, Cursor values) {
  return llvm::any_of(abbreviation.attributes, [&](const AttributeSpec &spec) {
    return readValue(values, spec).number == 0 && isExplicitFlag(spec, abbreviation.attributes);
  });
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
  traits = isType(Tag(tag)) || tag == DW_TAG_template_alias ? uint32_t(IsType) : 0;
  FixedValues *fixed = &leading;
  for (const AttributeSpec &spec : attributes) {
    traits |= traitsOfName(spec) | traitsOfKind(spec.kind) |
              (spec.isLocationList() ? uint32_t(HasLocationList) : 0) |
              (spec.form == DW_FORM_ref_addr ? uint32_t(MayLeaveUnit) : 0) |
              (isExplicitFlag(spec, specs) ? uint32_t(HasExplicitFlag) : 0);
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
  for (AttributeSpec &spec : specs)
    if (spec.layout == Layout::Implicit && spec.implicitValue == 0 && isTraitFlag(spec, specs))
      spec.name = DW_AT_sibling;
  return {uint16_t(tag), hasChildren, std::move(specs)};
}

const Abbreviation &AbbreviationStore::add(uint16_t tag, bool hasChildren,
                                           std::span<const AttributeSpec> specs) {
  Abbreviation &added = all.emplace_back(tag, hasChildren, specs);
  added.number = all.size() - 1;
  return added;
}

AbbreviationTable::AbbreviationTable(Cursor cursor, Encoding encoding, AbbreviationStore &store)
    : first(store.all.size()) {
  while (uint64_t code = cursor.uleb()) {
    if (code > UINT32_MAX || find(code) || variable.contains(code))
      cursor.reject("invalid or repeated abbreviation code " + Twine(code));
    const uint8_t *start = cursor.position();
    Declaration read = readDeclaration(cursor, encoding);
    if (llvm::any_of(read.specs,
                     [](const AttributeSpec &spec) { return spec.form == DW_FORM_indirect; })) {
      variable.emplace(code, std::move(read));
      continue;
    }
    // An object has one table, which is spared the search.
    const Abbreviation *unlisted = nullptr;
    const Abbreviation *&abbreviation = first == 0
                                            ? unlisted
                                            : store.bySpelling[{asText({start, cursor.position()}),
                                                                std::bit_cast<uint32_t>(encoding)}];
    if (!abbreviation)
      abbreviation = &store.add(read.tag, read.hasChildren, read.specs);
    traits |= abbreviation->traits;
    if (code == consecutive.size() + 1) {
      isDense &= abbreviation->number == first + consecutive.size();
      consecutive.push_back(abbreviation);
    } else {
      scattered[code] = abbreviation;
    }
  }
}

std::vector<const Abbreviation *> AbbreviationTable::abbreviations() const {
  std::vector<const Abbreviation *> all = consecutive;
  llvm::append_range(all, llvm::make_second_range(scattered));
  std::erase(all, nullptr);
  return all;
}

// What a DIE is to be read without passes for a DW_AT_sibling, which everything steps over.
std::vector<uint64_t>
AbbreviationTable::Declaration::choose(Cursor values, Encoding encoding,
                                       std::vector<AttributeSpec> &chosen) const {
  std::vector<uint64_t> choices;
  for (AttributeSpec spec : specs) {
    if (spec.form == DW_FORM_indirect) {
      chosen.push_back(describeAttribute(DW_AT_sibling, DW_FORM_udata, encoding));
      spec = describeAttribute(spec.name, choices.emplace_back(values.uleb()), encoding);
    }
    bool isSet = readValue(values, spec).number != 0;
    if (isExplicitFlag(spec, specs) && !choices.emplace_back(isSet))
      spec.name = DW_AT_sibling;
    chosen.push_back(spec);
  }
  if (chosen.size() > maxAttributes)
    values.reject("more than " + Twine(maxAttributes) + " attributes and forms in one DIE");
  return choices;
}

const Abbreviation *AbbreviationTable::resolve(uint64_t code, Cursor values,
                                               Encoding encoding) const {
  auto declaration = variable.find(code);
  if (declaration == variable.end())
    return nullptr;
  std::vector<AttributeSpec> specs;
  const auto &resolved = declaration->second.resolved;
  auto known = resolved.find(declaration->second.choose(values, encoding, specs));
  return known == resolved.end() ? nullptr : known->second;
}

void AbbreviationTable::prepare(uint64_t code, Cursor values, Encoding encoding,
                                AbbreviationStore &store) {
  // DWARF 2 spells every flag out, and all are set. So a code is slow only once one is clear.
  if (const Abbreviation *usual = find(code)) {
    if (!usual->has(HasExplicitFlag) || !hasClearFlag(*usual, values))
      return;
    const std::vector<AttributeSpec> &specs = usual->attributes;
    size_t flags = llvm::count_if(specs, [&](auto &spec) { return isExplicitFlag(spec, specs); });
    variable[code] = {usual->tag, usual->hasChildren, {specs.begin(), specs.end()}};
    variable[code].resolved[std::vector<uint64_t>(flags, true)] = usual;
    (code <= consecutive.size() ? consecutive[code - 1] : scattered[code]) = nullptr;
    isDense = false;
  }
  auto found = variable.find(code);
  if (found == variable.end())
    return;
  Declaration &declaration = found->second;
  std::vector<AttributeSpec> specs;
  const Abbreviation *&resolved = declaration.resolved[declaration.choose(values, encoding, specs)];
  if (!resolved)
    resolved = &store.add(declaration.tag, declaration.hasChildren, specs);
}

const Abbreviation *AbbreviationTable::findScattered(uint64_t code) const {
  return code > UINT32_MAX ? nullptr : scattered.lookup(code);
}

} // namespace dsymkit
