#include "emit/Attributes.h"

#include "emit/Lines.h"
#include "emit/Macros.h"

namespace dsymkit {

void AttributeWriter::writeValue(const Step &step, uint64_t number, Bytes encoded,
                                 const FunctionCode &function) {
  const Unit &unit = *builder.unit;
  Buffer &out = builder[Part::Info];
  Value value{&step.input, number, encoded.data()};
  switch (step.action) {
  case Action::CopyBlock:
    step.input.size ? out.sized(number, step.input.size) : out.uleb(number);
    [[fallthrough]];
  case Action::Copy:
    return out.append(encoded);
  case Action::Uleb:
    return out.uleb(number);
  case Action::ShortReference:
    return out.uleb(builder.placeOfEarlier(unit.target(value)).value);
  case Action::Path: {
    std::optional<std::string> path = builder.source->remappedPath(unit.string(value));
    return builder.writeString(path ? builder.strings.addCopy(*path)
                                    : builder.strings.add(unit, value));
  }
  case Action::LineString:
    return builder.hole(Part::Info, Fixup::LineString, builder.lineStrings.add(unit, value));
  case Action::UnitReference:
    return builder.reference(Part::Info, DieForm::InUnit4, unit.target(value));
  case Action::Address:
  case Action::AddressIndex:
    return writeAddress(value, function, step.action == Action::AddressIndex);
  case Action::RangeList:
    return copyRangeList(builder, value, function);
  case Action::LocationList:
    return copyLocationList(builder, value, function);
  case Action::LocationListAndViews: {
    Cursor next = unit.cursorAt(unit.offsetOf(encoded.data() + encoded.size()));
    return copyLocationListAndViews(builder, value, readValue(next, (&step)[1].input).number,
                                    function);
  }
  case Action::LocationViews:
    unit.rejectDie(unit.offsetOf(encoded.data()), "location views follow no location list");
  case Action::StringOffsets:
    return builder.offsetInto(Part::Info, Part::StrOffsets, UnitBuilder::firstTableEntry);
  case Action::LineTable:
    return builder.offsetOfLineTable(Part::Info);
  case Action::LineSequence:
    if (uint32_t start = sequences[function.first - builder.code->all().data()];
        start != noSequence) {
      builder.sequenceHoles.add(out.size());
      return builder.offsetInto(Part::Info, Part::Line, start);
    }
    return builder[Part::Info].u32(noSequence);
  case Action::MacroInfo:
    return copyMacroInfo(builder, value.number);
  case Action::Macros:
    return copyMacros(builder, value.number);
  default:
    return;
  }
}

AttributeSet AttributeWriter::findDamage(const Die &die, const Translator &translator,
                                         unsigned changes, const FunctionCode &function) {
  AttributeSet damaged;
  Cursor cursor = die.values;
  Plan trial;
  for (auto [position, spec] : llvm::enumerate(die.abbreviation->attributes)) {
    Cursor values = cursor;
    Value value = readValue(cursor, spec);
    trial.steps.assign(1, {translator.translate(die.tag(), spec, changes).first, 0, spec});
    try {
      if (spec.isReference() && trial.steps[0].action != Action::Skip)
        builder.graph->checkTarget(die.unit->target(value));
      builder.rehearse([&] { write(trial, values, function); });
    } catch (const Error &error) {
      damaged.set(position);
      builder.graph->warn(WarningId::DamagedAttribute, error.what(), damagedAttributeLoss);
    }
  }
  return damaged;
}

void AttributeWriter::writeAddress(const Value &value, const FunctionCode &function,
                                   bool isIndexed) {
  uint64_t address = builder.unit->address(value);
  // A vendor's attribute outside any function, such as the offset of a Go type, does not move.
  if (!function)
    return builder.address(Part::Info, address);
  // An address just past a range of a function belongs to that range, not to the next.
  bool isEnd = value.spec->name == DW_AT_high_pc || value.spec->name == DW_AT_call_return_pc;
  const CodeRange *code = function.around(address - isEnd);
  uint64_t linked = address + (code ? code : function.first)->shift;
  bool isStart = address == function.first->begin && !isEnd;
  if (isIndexed)
    return builder.writeAddressIndex(Part::Info, isStart ? builder.indexOfFunction(*function.first)
                                                         : builder.indexOfAddress(linked));
  if (isStart)
    builder.noteSymbolUse(Part::Info, address);
  builder.address(Part::Info, linked);
}

} // namespace dsymkit
