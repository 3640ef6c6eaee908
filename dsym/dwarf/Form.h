// Attribute values: how each form is laid out, and what kind of thing it holds.
#pragma once

#include "dwarf/Sections.h"

namespace dsymkit {

enum class ValueKind : uint8_t {
  Constant,
  Block, // also DW_FORM_data16
  Expression,
  String,
  Reference, // to a DIE in the same section
  Signature, // of a type unit
  Address,
  SectionOffset, // also an index into a list table
};

enum class Layout : uint8_t { Fixed, Uleb, Sleb, Implicit, Counted, Terminated, Wide, IndexOffset };

bool mayHoldLocationList(uint64_t name);

struct AttributeSpec {
  uint16_t name = 0;
  uint16_t form = 0;
  ValueKind kind = ValueKind::Constant;
  Layout layout = Layout::Fixed;
  /// Of the value, or if Counted of its count, where 0 stands for a ULEB.
  uint8_t size = 0;
  int64_t implicitValue = 0;

  bool hasFixedSize() const {
    return layout == Layout::Fixed || layout == Layout::Implicit || layout == Layout::Wide;
  }
  /// A reference that says something about its DIE. DW_AT_sibling only says where the DIE ends.
  bool isReference() const { return kind == ValueKind::Reference && name != DW_AT_sibling; }
  bool isLocationList() const {
    return kind == ValueKind::SectionOffset && mayHoldLocationList(name);
  }
};

/// Throws for a form that is unknown, or that points into another file.
AttributeSpec describeAttribute(uint64_t name, uint64_t form, Encoding encoding);

inline bool isStringIndex(uint16_t form) {
  return form == DW_FORM_strx || (form >= DW_FORM_strx1 && form <= DW_FORM_strx4);
}

struct Value {
  const AttributeSpec *spec = nullptr;
  /// The integer that the form holds, or the length of a block or an inline string.
  uint64_t number = 0;
  /// The start of a block or an inline string, and otherwise of the encoded value.
  const uint8_t *data = nullptr;

  explicit operator bool() const { return spec; }
  Bytes block() const { return {data, number}; }
};

/// LLVM can spell a DW_FORM_LLVM_addrx_offset as an expression. This gives the same number for it.
[[gnu::cold]] uint64_t indexAndOffsetIn(Bytes expression);

[[gnu::always_inline]] inline Value readValue(Cursor &cursor, const AttributeSpec &spec) {
  const uint8_t *start = cursor.position();
  if (spec.layout == Layout::Fixed) [[likely]]
    return {&spec, cursor.sized(spec.size), start};
  switch (spec.layout) {
  case Layout::Uleb:
    return {&spec, cursor.uleb(), start};
  case Layout::Sleb:
    return {&spec, uint64_t(cursor.sleb()), start};
  case Layout::Counted: {
    uint64_t size = spec.size ? cursor.sized(spec.size) : cursor.uleb();
    return {&spec, size, cursor.bytes(size).data()};
  }
  case Layout::Terminated:
    return {&spec, cursor.string().size(), start};
  case Layout::Wide:
    return {&spec, spec.size, cursor.bytes(spec.size).data()};
  case Layout::IndexOffset: {
    uint64_t first = cursor.uleb();
    if (spec.form == DW_FORM_exprloc)
      return {&spec, indexAndOffsetIn(cursor.bytes(first)), start};
    return {&spec, first << 32 | cursor.u32(), start};
  }
  default:
    return {&spec, uint64_t(spec.implicitValue), start};
  }
}

} // namespace dsymkit
