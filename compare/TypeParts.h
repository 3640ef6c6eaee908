// What the comparisons take a type to consist of.
#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"

namespace dsymkit::compare {

/// A template parameter takes its name from whichever declaration a unit saw first, so it has none.
inline llvm::StringRef nameOf(llvm::DWARFDie die) {
  bool isParameter = die && TagString(die.getTag()).contains("template_") &&
                     die.getTag() != llvm::dwarf::DW_TAG_template_alias;
  return die && !isParameter && die.getShortName() ? die.getShortName() : "";
}

inline llvm::dwarf::Tag kindOf(llvm::DWARFDie die) {
  using namespace llvm::dwarf;
  return die.getTag() == DW_TAG_class_type ? DW_TAG_structure_type : die.getTag();
}

inline bool isTypeDeclaration(llvm::DWARFDie die) {
  return isType(die.getTag()) && die.find(llvm::dwarf::DW_AT_declaration);
}

inline llvm::DWARFDie declarationOf(llvm::DWARFDie die) {
  using namespace llvm::dwarf;
  for (int hops = 0; hops < 8; ++hops) {
    llvm::DWARFDie next = die.getAttributeValueAsReferencedDie(DW_AT_abstract_origin);
    if (!next)
      next = die.getAttributeValueAsReferencedDie(DW_AT_specification);
    if (!next)
      break;
    die = next;
  }
  return die;
}

/// Units spell one type through different typedefs, so those are looked through.
inline llvm::DWARFDie typeOf(llvm::DWARFDie die,
                             llvm::dwarf::Attribute attribute = llvm::dwarf::DW_AT_type) {
  using namespace llvm::dwarf;
  auto value = die.findRecursively(attribute);
  llvm::DWARFDie type = value ? die.getAttributeValueAsReferencedDie(*value) : llvm::DWARFDie();
  constexpr int mostHops = 1 << 16; // damaged input can hold a loop
  for (int hops = 0; hops < mostHops && type &&
                     (type.getTag() == DW_TAG_typedef || type.getTag() == DW_TAG_template_alias);
       ++hops)
    type = type.getAttributeValueAsReferencedDie(DW_AT_type);
  return type;
}

/// Every number and block, but for those that depend on the unit and not on the type.
inline std::string valuesOf(llvm::DWARFDie die) {
  using namespace llvm::dwarf;
  using Value = llvm::DWARFFormValue;
  std::string text;
  for (const llvm::DWARFAttribute &attribute : die.attributes()) {
    const Value &value = attribute.Value;
    if (llvm::is_contained({DW_AT_decl_file, DW_AT_decl_line, DW_AT_default_value,
                            DW_AT_APPLE_optimized, DW_AT_location, DW_AT_ranges,
                            DW_AT_GNU_locviews},
                           attribute.Attr) ||
        value.isFormClass(Value::FC_Reference) || value.isFormClass(Value::FC_String))
      continue;
    auto block = value.getAsBlock();
    text += " " + llvm::utohexstr(attribute.Attr) + "=" +
            (block ? llvm::toHex(*block) : llvm::utostr(value.getRawUValue()));
  }
  return text;
}

/// The children that every copy of a type has. Units differ in their nested types, in the static
/// members and methods that they use, and in whether they declare an implicit destructor.
inline llvm::SmallVector<llvm::DWARFDie> layoutOf(llvm::DWARFDie die) {
  using namespace llvm::dwarf;
  llvm::SmallVector<llvm::DWARFDie> layout;
  for (llvm::DWARFDie child : die.children()) {
    Tag tag = child.getTag();
    bool isNested = tag != DW_TAG_subrange_type &&
                    (isType(tag) || tag == DW_TAG_template_alias || tag == DW_TAG_namespace);
    if (tag == DW_TAG_subprogram
            ? child.find(DW_AT_vtable_elem_location) && !child.find(DW_AT_artificial)
            : !isNested && !child.find(DW_AT_declaration))
      layout.push_back(child);
  }
  return layout;
}

} // namespace dsymkit::compare
