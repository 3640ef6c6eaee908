#include "support/DwarfNames.h"

#include "support/Text.h"

#include <libdwarf.h>

namespace dsymkit::verify {

static std::string spell(int (*lookUp)(unsigned, const char **), std::string_view kind,
                         uint64_t value) {
  const char *name = nullptr;
  if (value <= UINT16_MAX && lookUp(value, &name) == DW_DLV_OK)
    return name;
  return concat(kind, " ", Hex{value});
}

std::string tagName(uint64_t tag) { return spell(dwarf_get_TAG_name, "tag", tag); }

std::string attributeName(uint64_t attribute) {
  return spell(dwarf_get_AT_name, "attribute", attribute);
}

std::string operatorName(uint64_t opcode) { return spell(dwarf_get_OP_name, "operator", opcode); }

std::string formName(uint64_t form) { return spell(dwarf_get_FORM_name, "form", form); }

std::string indexAttributeName(uint64_t attribute) {
  return spell(dwarf_get_IDX_name, "attribute", attribute);
}

} // namespace dsymkit::verify
