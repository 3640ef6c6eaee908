#include "dwarf/AbbreviationTable.h"

#include "dwarf/Value.h"
#include "support/Text.h"

#include <dwarf.h>

#include <algorithm>
#include <bitset>

namespace dsymkit::verify {
namespace {

/// A number past the standard's limit is some vendor's, and all of those are alike to us.
uint16_t clamped(uint64_t number) { return std::min<uint64_t>(number, UINT16_MAX); }

void summarize(const AttributeSpec &attribute, DieAbbreviation &abbreviation) {
  switch (attribute.name) {
  case DW_AT_name:
    abbreviation.hasName = true;
    break;
  case DW_AT_linkage_name:
    abbreviation.linkageAttribute = attribute.name;
    break;
  case DW_AT_MIPS_linkage_name: // TI's compilers use this vendor's number for a constant
    if (classOf(attribute.form) == FormClass::String || attribute.form == DW_FORM_indirect)
      abbreviation.linkageAttribute = attribute.name;
    break;
  case DW_AT_specification:
  case DW_AT_abstract_origin:
  case DW_AT_extension:
    abbreviation.originAttribute = attribute.name;
    break;
  case DW_AT_low_pc:
  case DW_AT_ranges:
    abbreviation.hasAddress = true;
    break;
  case DW_AT_decl_file:
  case DW_AT_type:
    abbreviation.hasSourceDetail = true;
    break;
  case DW_AT_signature: // stands in for a type unit's definition
  case DW_AT_declaration:
    abbreviation.mayBeDeclaration = true;
    break;
  default:
    break;
  }
}

void readAttributes(Cursor &cursor, FormSizes sizes, DieAbbreviation &abbreviation,
                    std::vector<AttributeSpec> &attributes) {
  constexpr unsigned standardNames = 256;
  std::bitset<standardNames> seen;
  for (;;) {
    AttributeSpec attribute{clamped(cursor.leb()), clamped(cursor.leb())};
    if (attribute.name == 0 && attribute.form == 0)
      return;
    attribute.size = fixedSizeOf(attribute.form, sizes).value_or(AttributeSpec::variableSize);
    attribute.constant = attribute.form == DW_FORM_implicit_const ? cursor.signedLeb() : 1;
    // Attributes that take no bytes would let a small unit cost any amount of time. Those that
    // are repeated, or a vendor's, tell the checks nothing.
    bool isNews = attribute.name < standardNames && !seen[attribute.name];
    if (isNews)
      seen.set(attribute.name);
    else if (attribute.size == 0)
      continue;
    summarize(attribute, abbreviation);
    attributes.push_back(attribute);
  }
}

} // namespace

void AbbreviationTable::decode(std::string_view section, uint64_t offset, FormSizes sizes) {
  std::vector<size_t> starts{0};
  try {
    Cursor cursor(section, ByteOrder::Little, offset);
    while (uint64_t code = cursor.atEnd() ? 0 : cursor.leb()) {
      DieAbbreviation abbreviation;
      abbreviation.code = code;
      abbreviation.tag = clamped(cursor.leb());
      abbreviation.hasChildren = cursor.fixed(1) != DW_CHILDREN_no;
      readAttributes(cursor, sizes, abbreviation, attributes);
      abbreviations.push_back(abbreviation);
      starts.push_back(attributes.size());
    }
  } catch (const InputError &error) {
    damage = error.what();
  }
  attributes.shrink_to_fit();
  abbreviations.shrink_to_fit();
  for (size_t i = 0; i < abbreviations.size(); ++i)
    abbreviations[i].attributes =
        std::span(attributes).subspan(starts[i], starts[i + 1] - starts[i]);

  if (!std::ranges::is_sorted(abbreviations, {}, &DieAbbreviation::code))
    std::ranges::sort(abbreviations, {}, &DieAbbreviation::code);
  auto repeated = std::ranges::adjacent_find(abbreviations, {}, &DieAbbreviation::code);
  if (repeated != abbreviations.end())
    repeatedCode = repeated->code;
}

const DieAbbreviation *AbbreviationTable::search(uint64_t code) const {
  auto found = std::ranges::lower_bound(abbreviations, code, {}, &DieAbbreviation::code);
  return found != abbreviations.end() && found->code == code ? &*found : nullptr;
}

} // namespace dsymkit::verify
