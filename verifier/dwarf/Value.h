// An attribute's value as it is stored, and the classes of forms.
#pragma once

#include "support/Cursor.h"

namespace dsymkit::verify {

/// DWARF 5, section 7.5.5, with the classes that differ in how we resolve them set apart.
enum class FormClass : uint8_t {
  Address,
  Block,
  Constant,
  Expression,
  Flag,
  ListIndex,
  Reference,
  SectionOffset,
  String,
  Unknown,
};

FormClass classOf(uint16_t form);

/// Whether a value of this form points into the file that dwz shares between programs.
bool isInSharedFile(uint16_t form);

struct Value {
  uint16_t attribute = 0;
  uint16_t form = 0; // never DW_FORM_indirect
  uint64_t number = 0;
  /// A block, a DW_FORM_string without its terminator, or DW_FORM_LLVM_addrx_offset's offset.
  std::string_view bytes = {};
};

/// Reads a value whose form is set. Throws Fault for an unknown form.
void readValue(Cursor &cursor, FormSizes sizes, Value &value);

} // namespace dsymkit::verify
