// A unit of .debug_info: its header, the bases that its root DIE sets, and the lookups that turn
// its attribute values into strings, addresses and DIEs.
#pragma once

#include "dwarf/Abbreviations.h"
#include "support/Offset.h"

#include <optional>

namespace dsymkit {

struct Unit;

/// One DIE, decoded on demand.
struct Die {
  const Unit *unit;
  const Abbreviation *abbreviation;
  /// At its first attribute value.
  Cursor values;

  uint16_t tag() const { return abbreviation->tag; }
  bool has(unsigned anyTrait) const { return abbreviation->has(anyTrait); }

  template <typename Visit> [[gnu::always_inline]] void forEachValue(Visit visit) const {
    Cursor cursor = values;
    for (const AttributeSpec &spec : abbreviation->attributes)
      visit(readValue(cursor, spec));
  }

  /// An empty value unless the DIE has this attribute, with a value of this kind.
  [[gnu::always_inline]] Value find(uint16_t name, ValueKind kind) const {
    Cursor cursor = values;
    for (const AttributeSpec &spec : abbreviation->attributes)
      if (Value value = readValue(cursor, spec); spec.name == name && spec.kind == kind)
        return value;
    return {};
  }

  /// False if the flag is absent, or its value is 0.
  bool isSet(uint16_t flag) const { return find(flag, ValueKind::Constant).number != 0; }
  /// Empty if there is no such attribute.
  StringRef text(uint16_t name) const;
};

struct Unit {
  const DwarfSections *sections = nullptr;
  const AbbreviationTable *abbreviations = nullptr;
  Encoding encoding;
  uint8_t type = DW_UT_compile;
  InputOffset begin, firstDie, end;
  /// Before `end` if the rest of the unit is damaged.
  InputOffset readableEnd;
  uint64_t abbreviationOffset = 0;
  /// A type unit's signature, or the id that pairs a skeleton with its split unit.
  uint64_t signature = 0;
  /// The DIE that a type unit's signature stands for.
  InputOffset signedType;

  uint16_t language = 0;
  uint64_t baseAddress = 0;
  uint64_t strOffsetsBase = 0;
  uint64_t addrBase = 0;
  uint64_t rnglistsBase = 0;
  uint64_t loclistsBase = 0;
  std::optional<uint64_t> lineTable;

  bool isTypeUnit() const { return type == DW_UT_type || type == DW_UT_split_type; }
  bool isAssembly() const { return language == DW_LANG_Mips_Assembler; }
  /// NASM gives its one function a frame base of 0, in a form that names no location.
  bool ignores(const AttributeSpec &spec) const {
    return spec.name == DW_AT_frame_base && spec.kind != ValueKind::Expression && isAssembly();
  }
  bool contains(InputOffset offset) const { return firstDie <= offset && offset < end; }
  uint32_t size() const { return end.value - begin.value; }

  /// From `offset` to the end of the unit.
  Cursor cursorAt(InputOffset offset) const {
    return Cursor({sections->info.name, sections->info.bytes.first(readableEnd.value)},
                  offset.value);
  }

  /// Reads an abbreviation code. Null stands for the entry that ends a list of siblings. The
  /// unit's end closes every list that is still open.
  [[gnu::always_inline]] const Abbreviation *readCode(Cursor &cursor) const {
    uint64_t code = cursor.atEnd() ? 0 : cursor.uleb();
    return code == 0 ? nullptr : &abbreviationFor(code, cursor.offset());
  }
  [[gnu::always_inline]] const Abbreviation &abbreviationFor(uint64_t code,
                                                             uint64_t codeEnd) const {
    const Abbreviation *abbreviation = abbreviations->find(code);
    if (!abbreviation) [[unlikely]]
      return variableAbbreviationFor(code, codeEnd);
    return *abbreviation;
  }

  [[gnu::always_inline]] Die dieAt(InputOffset offset) const {
    Cursor cursor = cursorAt(offset);
    const Abbreviation *abbreviation = readCode(cursor);
    if (!abbreviation) [[unlikely]]
      rejectDie(offset, "expected a DIE, found a null entry");
    return {this, abbreviation, cursor};
  }
  Die root() const { return dieAt(firstDie); }

  /// Calls `visit(abbreviation, cursor, depth, offset)` for a DIE and, if it `descends`, each one
  /// below it. `visit` must move the cursor past the DIE's values. Returns where the walk ends.
  template <typename Visit>
  [[gnu::always_inline]] InputOffset forEachInSubtree(InputOffset offset, Visit visit,
                                                      bool descends = true) const {
    Cursor cursor = cursorAt(offset);
    int64_t depth = 0;
    do {
      offset = InputOffset(cursor.offset());
      if (const Abbreviation *abbreviation = readCode(cursor)) {
        visit(*abbreviation, cursor, uint32_t(depth), offset);
        depth += abbreviation->hasChildren;
      } else {
        --depth;
      }
    } while (depth > 0 && descends);
    return InputOffset(cursor.offset());
  }

  InputOffset endOfSubtree(InputOffset offset) const {
    return forEachInSubtree(offset, [](const Abbreviation &die, Cursor &cursor, uint32_t,
                                       InputOffset) { die.skip(cursor); });
  }

  /// Where a value of kind Reference points. Only DW_FORM_ref_addr may leave the unit.
  std::optional<InputOffset> findTarget(const Value &value) const {
    bool isAbsolute = value.spec->form == DW_FORM_ref_addr;
    if (value.number >= (isAbsolute ? sections->info.size() : size())) [[unlikely]]
      return std::nullopt;
    return InputOffset(value.number + (isAbsolute ? 0 : begin.value));
  }
  InputOffset target(const Value &value) const {
    if (std::optional<InputOffset> found = findTarget(value))
      return *found;
    rejectDie(offsetOf(value.data), "a reference is out of bounds");
  }

  /// Where a value of kind String is in .debug_str, if it is there.
  [[gnu::always_inline]] std::optional<uint64_t> stringOffset(const Value &value) const {
    if (value.spec->form == DW_FORM_strp)
      return value.number;
    if (value.spec->form == DW_FORM_string || value.spec->form == DW_FORM_line_strp)
      return std::nullopt;
    return indexedStringOffset(value.number);
  }
  [[gnu::always_inline]] uint64_t indexedStringOffset(uint64_t index) const {
    return tableEntry(sections->strOffsets, strOffsetsBase, index, encoding.offsetSize);
  }

  [[gnu::always_inline]] StringRef string(const Value &value) const {
    if (auto offset = stringOffset(value))
      return Cursor(sections->str, *offset).string();
    return value.spec->form == DW_FORM_string ? asText(value.block())
                                              : Cursor(sections->lineStr, value.number).string();
  }

  [[gnu::always_inline]] uint64_t indexedAddress(uint64_t index) const {
    return tableEntry(sections->addr, addrBase, index, encoding.addressSize);
  }

  /// What a value of kind Address holds, before any relocation.
  [[gnu::always_inline]] uint64_t address(const Value &value) const {
    if (value.spec->form == DW_FORM_addr)
      return value.number;
    if (value.spec->layout == Layout::IndexOffset)
      return indexedAddress(value.number >> 32) + uint32_t(value.number);
    return indexedAddress(value.number);
  }

  /// For a skeleton, the .dwo file or the clang module that has its DIEs. Otherwise empty.
  StringRef dwoName() const {
    StringRef name = root().text(DW_AT_dwo_name);
    return name.empty() ? root().text(DW_AT_GNU_dwo_name) : name;
  }

  /// The section offset of a range or location list.
  uint64_t listOffset(const Value &value) const;

  InputOffset offsetOf(const uint8_t *inInfo) const {
    return InputOffset(inInfo - sections->info.bytes.data());
  }

  [[noreturn, gnu::cold]] void rejectDie(InputOffset offset, const char *cause) const;

private:
  [[gnu::cold]] const Abbreviation &variableAbbreviationFor(uint64_t code, uint64_t codeEnd) const;
  [[gnu::always_inline]] static uint64_t tableEntry(const Section &table, uint64_t base,
                                                    uint64_t index, unsigned size) {
    Cursor cursor(table, base);
    cursor.skip(std::min<uint64_t>(index, UINT32_MAX) * size);
    return cursor.sized(size);
  }
};

[[gnu::always_inline]] inline StringRef Die::text(uint16_t name) const {
  Value value = find(name, ValueKind::String);
  return value ? unit->string(value) : StringRef();
}

/// Reads the header at `cursor`, and leaves `cursor` at the next unit. DWARF 4 keeps type units in
/// a section of their own, where nothing in the header marks them.
Unit readUnitHeader(Cursor &cursor, bool inTypesSection);

/// Fills in what the root DIE says. The unit must have its sections and its abbreviations.
void readUnitRoot(Unit &unit);

} // namespace dsymkit
