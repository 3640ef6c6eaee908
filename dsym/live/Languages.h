// What a unit's language allows when types are shared.
#pragma once

#include "dwarf/Unit.h"
#include "source/Options.h"

namespace dsymkit {

/// A debugger reads a type by the language of the unit that holds it, so types are shared only
/// within one family. To share another language's types, give it a family.
enum class Family : uint8_t { Unshared, C, ObjC, Cxx, Rust, Swift };

inline Family familyOf(const Unit &unit) {
  uint16_t language = unit.language;
  if (llvm::is_contained({DW_LANG_C_plus_plus, DW_LANG_C_plus_plus_03, DW_LANG_C_plus_plus_11,
                          DW_LANG_C_plus_plus_14, DW_LANG_C_plus_plus_17, DW_LANG_C_plus_plus_20,
                          DW_LANG_ObjC_plus_plus},
                         language))
    return Family::Cxx;
  if (language == DW_LANG_ObjC)
    return Family::ObjC;
  if (llvm::is_contained({DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11, DW_LANG_C17}, language))
    return Family::C;
  if (language == DW_LANG_Rust)
    return Family::Rust;
  // Go's linker has already shared its types.
  return language == DW_LANG_Swift ? Family::Swift : Family::Unshared;
}

inline bool isClassTag(uint16_t tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}
/// `class X;` may declare a `struct X`, so the two hash alike.
inline uint16_t tagToHash(uint16_t tag) {
  return tag == DW_TAG_class_type ? uint16_t(DW_TAG_structure_type) : tag;
}

inline bool isClassOrEnumTag(uint16_t tag) {
  return isClassTag(tag) || tag == DW_TAG_enumeration_type;
}
inline bool isAliasTag(uint16_t tag) {
  return tag == DW_TAG_typedef || tag == DW_TAG_template_alias;
}
inline bool isTemplateParameterTag(uint16_t tag) {
  return tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter ||
         tag == DW_TAG_GNU_template_template_param || tag == DW_TAG_GNU_template_parameter_pack;
}

} // namespace dsymkit
