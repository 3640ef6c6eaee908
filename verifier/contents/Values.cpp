#include "contents/Values.h"

#include "contents/Expressions.h"
#include "contents/References.h"
#include "dwarf/ListReader.h"
#include "support/DwarfNames.h"

#include <dwarf.h>

namespace dsymkit::verify {
namespace {

/// Whether a debugger can use the value. Only attributes that decide its answers are judged.
bool formFits(const Value &value, FormClass kind, const UnitTables &tables) {
  using enum FormClass;
  switch (value.attribute) {
  case DW_AT_name:
  case DW_AT_linkage_name:
  case DW_AT_comp_dir:
  case DW_AT_dwo_name:
    return kind == String;
  case DW_AT_type:
  case DW_AT_specification:
  case DW_AT_abstract_origin:
  case DW_AT_sibling:
  case DW_AT_import:
    return kind == Reference;
  case DW_AT_low_pc:
  case DW_AT_call_return_pc:
  case DW_AT_call_pc:
    return kind == Address;
  case DW_AT_high_pc:
    return kind == Address || kind == Constant;
  case DW_AT_decl_file:
  case DW_AT_decl_line:
  case DW_AT_call_file:
  case DW_AT_call_line:
    return kind == Constant;
  case DW_AT_stmt_list:
  case DW_AT_str_offsets_base:
  case DW_AT_addr_base:
  case DW_AT_rnglists_base:
  case DW_AT_loclists_base:
    return tables.isOffset(value);
  case DW_AT_ranges:
    return tables.isOffset(value) || value.form == DW_FORM_rnglistx;
  case DW_AT_location:
  case DW_AT_frame_base:
    return kind == Expression || kind == Block || tables.isOffset(value) ||
           value.form == DW_FORM_loclistx;
  default:
    return true;
  }
}

/// Whether an offset in this attribute is that of a location list.
bool takesLocationList(uint16_t attribute) {
  switch (attribute) {
  case DW_AT_location:
  case DW_AT_frame_base:
  case DW_AT_string_length:
  case DW_AT_return_addr:
  case DW_AT_static_link:
  case DW_AT_use_location:
  case DW_AT_vtable_elem_location:
    return true;
  default:
    return false;
  }
}

/// Before DWARF 4, an expression had the form of any other block. Other vendors than GNU have
/// other uses for the numbers of its attributes.
bool takesExpression(uint16_t attribute, uint16_t tag) {
  return takesLocationList(attribute) || attribute == DW_AT_data_member_location ||
         (attribute == DW_AT_GNU_call_site_value && tag == DW_TAG_GNU_call_site_parameter) ||
         (attribute == DW_AT_GNU_call_site_target && tag == DW_TAG_GNU_call_site);
}

} // namespace

void ValueChecker::check(const Scope &scope) {
  for (const Value &value : context.die.values()) {
    context.attribute = value.attribute;
    try {
      checkValue(value, scope);
    } catch (const InputError &error) {
      context.report(checkOf(error, Check::LocationList), AttributeName{value.attribute},
                     " cannot be read: ", error.what());
    }
  }
  context.attribute = 0;
}

void ValueChecker::checkValue(const Value &value, const Scope &scope) {
  const UnitTables &tables = context.unit.tables;
  FormClass kind = classOf(value.form);
  if (!formFits(value, kind, tables))
    return context.report(Check::AttributeForm, AttributeName{value.attribute}, " cannot have ",
                          formName(value.form));
  switch (kind) {
  case FormClass::String:
    tables.textOf(value);
    if (value.form == DW_FORM_string)
      paths.checkString(value.bytes, context.unit.placeOf(context.die.offset()));
    return;
  case FormClass::Address:
    tables.addressOf(value);
    return;
  case FormClass::Reference:
    if (value.attribute != DW_AT_sibling)
      checkReference(context, value);
    return;
  case FormClass::Block:
  case FormClass::Expression:
    if (kind == FormClass::Expression || takesExpression(value.attribute, context.tag()))
      checkExpression(context, value.attribute, value.bytes);
    if (value.attribute == DW_AT_location && !scope.isDiscarded)
      checkStaticAddress(value.bytes);
    return;
  default:
    if (value.attribute == DW_AT_decl_file || value.attribute == DW_AT_call_file)
      checkFileIndex(value);
    else if (takesLocationList(value.attribute) && !scope.isDiscarded &&
             (value.form == DW_FORM_loclistx || tables.isOffset(value)))
      checkLocationList(value, scope);
  }
}

void ValueChecker::checkFileIndex(const Value &value) {
  if (value.number == 0) // no file, or since DWARF 5 the unit's own
    return;
  context.refersToFiles = true;
  if (context.lines && context.lines->hasHeader && !context.lines->hasFile(value.number))
    context.report(Check::FileIndex, AttributeName{value.attribute}, " is ", value.number,
                   ", but the line table has ", Counted{context.lines->fileCount, "file", "files"});
}

void ValueChecker::checkLocationList(const Value &value, const Scope &scope) {
  ListReader list(context.unit.tables, ListKind::Locations, value, context.locationBudget);
  if (longLists.contains(list.startOffset()))
    return;
  std::optional<AddressRange> stray;
  bool appliesToFunction = false;
  size_t count = 0;
  for (ListEntry entry; list.next(entry);) {
    if (++count == longListSize)
      longLists.insert(list.startOffset());
    checkExpression(context, value.attribute, entry.expression);
    if (!scope.function || entry.range.size() == 0 ||
        context.program.code.isTombstone(entry.anchor))
      continue;
    if (entry.range.low > entry.range.high)
      context.report(Check::LocationRange, "in ", AttributeName{value.attribute}, ", ", entry.range,
                     " ends before it starts");
    else if (scope.function->code.intersects(entry.range))
      appliesToFunction = true;
    else
      stray = entry.range;
  }
  // Compilers leave the odd range past the end of a function, where nobody asks for it.
  if (stray && !appliesToFunction)
    context.report(Check::LocationRange, "no range of ", AttributeName{value.attribute},
                   " is within its function; one is ", *stray);
}

void ValueChecker::checkStaticAddress(std::string_view expression) {
  const UnitTables &tables = context.unit.tables;
  const Image &program = context.program;
  if (!program.code.isLinked || expression.empty())
    return;
  Cursor cursor(expression, tables.order);
  uint64_t opcode = cursor.fixed(1);
  if (opcode != DW_OP_addr && opcode != DW_OP_addrx && opcode != DW_OP_GNU_addr_index)
    return;
  uint64_t address = 0;
  try {
    address = opcode == DW_OP_addr ? cursor.fixed(tables.sizes.address)
                                   : tables.indexedAddress(cursor.leb());
  } catch (const InputError &) {
    return; // reported with the expression
  }
  // A variable of no size can be at its section's end. mold gives a discarded string or constant
  // the offset 2^32 - 1 in its section, or from zero if the section is gone.
  if (cursor.atEnd() && !program.code.isTombstone(address) && !program.containsAddress(address) &&
      !program.containsAddress(address - 1) && !program.containsAddress(address - UINT32_MAX) &&
      address != UINT32_MAX)
    context.report(Check::VariableAddress, "the address ", Hex{address}, " is in no section");
}

} // namespace dsymkit::verify
