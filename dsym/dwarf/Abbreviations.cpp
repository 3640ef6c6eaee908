#include "dwarf/Abbreviations.h"

namespace dsymkit {
namespace {

// Attributes can take no bytes, so without a limit a small file could ask for unbounded work.
constexpr size_t maxAttributes = 255;

unsigned traitsOfName(const AttributeSpec &spec) {
  auto ifKind = [&](ValueKind kind, Trait trait) { return spec.kind == kind ? trait : 0; };
  switch (spec.name) {
  case DW_AT_name:
    return ifKind(ValueKind::String, HasName);
  case DW_AT_linkage_name:
  case DW_AT_MIPS_linkage_name:
    return ifKind(ValueKind::String, HasLinkageName);
  case DW_AT_specification:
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
  default:
    return 0;
  }
}

unsigned traitsOfKind(ValueKind kind) {
  return (kind == ValueKind::Expression ? HasExpression : 0) |
         (kind == ValueKind::SectionOffset ? HasSectionOffset : 0) |
         (kind == ValueKind::Signature ? HasSignature : 0) |
         (kind == ValueKind::Address ? HasAddress : 0);
}

Abbreviation readAbbreviation(Cursor &cursor, Encoding encoding) {
  Abbreviation abbreviation;
  uint64_t tag = cursor.uleb();
  if (tag == 0 || tag > UINT16_MAX)
    cursor.reject("invalid tag " + hex(tag));
  abbreviation.tag = tag;
  abbreviation.hasChildren = cursor.u8() != DW_CHILDREN_no;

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
    AttributeSpec spec = describeAttribute(name, form, encoding);
    if (form == DW_FORM_implicit_const)
      spec.implicitValue = cursor.sleb();
    abbreviation.traits |= traitsOfName(spec) | traitsOfKind(spec.kind);
    if (!spec.hasFixedSize()) {
      abbreviation.strides.emplace_back(spec, 0);
    } else if (!abbreviation.strides.empty()) {
      abbreviation.strides.back().second += spec.size;
    } else {
      abbreviation.fixedBytes += spec.size;
    }
    specs.push_back(spec);
  }
  abbreviation.attributes.assign(specs);
  return abbreviation;
}

} // namespace

AbbreviationTable::AbbreviationTable(Cursor cursor, Encoding encoding,
                                     std::deque<Abbreviation> &storage)
    : first(storage.size()) {
  while (uint64_t code = cursor.uleb()) {
    if (code > UINT32_MAX || find(code))
      cursor.reject("invalid or repeated abbreviation code " + Twine(code));
    Abbreviation &abbreviation = storage.emplace_back(readAbbreviation(cursor, encoding));
    abbreviation.number = storage.size() - 1;
    traits |= abbreviation.traits;
    tags.push_back(abbreviation.tag);
    if (code == consecutive.size() + 1)
      consecutive.push_back(&abbreviation);
    else
      scattered[code] = &abbreviation;
  }
  llvm::sort(tags);
  tags.erase(llvm::unique(tags), tags.end());
}

const Abbreviation *AbbreviationTable::findScattered(uint64_t code) const {
  return code > UINT32_MAX ? nullptr : scattered.lookup(code);
}

} // namespace dsymkit
