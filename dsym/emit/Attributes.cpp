#include "emit/Attributes.h"

#include "emit/Lines.h"
#include "emit/Macros.h"

namespace dsymkit {

void AttributeWriter::writeValue(const Step &step, uint64_t number, Bytes encoded,
                                 const FunctionCode &function) {
  const Unit &unit = *draft.unit;
  Buffer &out = draft[Part::Info];
  Value value{&step.input, number, encoded.data()};
  if (step.input.isLink())
    takeLink();
  switch (step.action) {
  case Action::CopyBlock:
    step.input.size ? out.sized(number, step.input.size) : out.uleb(number);
    [[fallthrough]];
  case Action::Copy:
    return out.append(encoded);
  case Action::StringOffset:
    return draft.hole(Part::Info, Fixup::String, draft.strings.add(unit, value));
  case Action::LineString:
    return draft.hole(Part::Info, Fixup::LineString, draft.lineStrings.add(unit, value));
  case Action::UnitReference:
    return draft.reference(Part::Info, Draft::DieForm::InUnit4, unit.target(value));
  case Action::Address:
  case Action::AddressIndex:
    return writeAddress(value, function, step.action == Action::AddressIndex);
  case Action::RangeList:
    return copyRangeList(draft, value, function);
  case Action::LocationList:
    return copyLocationList(draft, value, function);
  case Action::LineTable:
    return draft.offsetInto(Part::Info, Part::Line, 0);
  case Action::LineSequence:
    if (uint32_t start = sequences[function.first - draft.code->all().data()]; start != noSequence)
      return draft.offsetInto(Part::Info, Part::Line, start);
    return draft[Part::Info].u32(noSequence);
  case Action::MacroInfo:
    return copyMacroInfo(draft, value.number);
  case Action::Macros:
    return copyMacros(draft, value.number);
  default:
    return;
  }
}

void AttributeWriter::writeAddress(const Value &value, const FunctionCode &function,
                                   bool isIndexed) {
  uint64_t address = draft.unit->address(value);
  // An address just past a part of a function belongs to that part, not to the next.
  bool isEnd = value.spec->name == DW_AT_high_pc || value.spec->name == DW_AT_call_return_pc;
  const CodeRange *code = function.around(address - isEnd);
  uint64_t linked = address + (code ? code : function.first)->shift;
  bool isStart = address == function.first->begin && !isEnd;
  if (isIndexed)
    return draft[Part::Info].uleb(isStart ? draft.indexOfFunction(*function.first)
                                          : draft.indexOfAddress(linked));
  if (isStart)
    draft.noteSymbolUse(Part::Info, address);
  draft.address(Part::Info, linked);
}

} // namespace dsymkit
