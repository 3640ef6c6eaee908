#include "emit/Attributes.h"

#include "emit/Expressions.h"
#include "emit/Lines.h"
#include "emit/Macros.h"

namespace dsymkit {

void AttributeWriter::reset(Draft &unitDraft, PieceIndex root,
                            std::vector<uint32_t> unitSequences) {
  draft = &unitDraft;
  sequences = std::move(unitSequences);
  const std::vector<Piece> &pieces = draft->object->graph.pieces;
  sharedPieces.reset(draft->unit->begin, draft->unit->end);
  slots.clear();
  for (const Piece &piece : std::span(pieces).first(pieces[root].end).subspan(root)) {
    if (!piece.isLocal()) {
      sharedPieces.append(piece.offset);
      slots.push_back(piece.slot);
    }
  }
}

size_t AttributeWriter::write(const Plan &plan, const Cursor &values, FunctionCode function) {
  Cursor cursor = values;
  Buffer &out = (*draft)[Part::Info];
  const Unit &unit = *draft->unit;
  out.uleb(plan.code);
  for (const Step &step : plan.steps) {
    if (step.action == Action::CopyBytes) {
      // Nearly every run is a few bytes, which one store writes faster than a call to memcpy.
      if (step.byteCount <= 8)
        out.sized(cursor.sized(step.byteCount), step.byteCount);
      else
        out.append(cursor.bytes(step.byteCount));
      continue;
    }
    const uint8_t *start = cursor.position();
    Value value = readValue(cursor, step.input);
    if (step.action == Action::SectionReference)
      writeSectionReference(unit.target(value));
    else if (step.action == Action::StringIndex)
      out.uleb(draft->strings.add(unit, value));
    else if (step.action == Action::CopyValue)
      out.append({start, cursor.position()});
    else
      writeValue(step.action, value, function);
  }
  return cursor.position() - values.position();
}

void AttributeWriter::writeValue(Action action, const Value &value, FunctionCode function) {
  const Unit &unit = *draft->unit;
  switch (action) {
  case Action::StringOffset:
    return draft->hole(Part::Info, Fixup::String, draft->strings.add(unit, value));
  case Action::LineString:
    return draft->hole(Part::Info, Fixup::LineString, draft->lineStrings.add(unit, value));
  case Action::UnitReference:
    return draft->reference(Part::Info, Draft::DieForm::InUnit4, unit.target(value));
  case Action::Address:
  case Action::AddressIndex:
    return writeAddress(value, function, action == Action::AddressIndex);
  case Action::Expression:
    return writeExpression(*draft, Part::Info, value.block(), LengthForm::Uleb);
  case Action::RangeList:
    return copyRangeList(*draft, value, function);
  case Action::LocationList:
    return copyLocationList(*draft, value, function);
  case Action::LineTable:
    return draft->offsetInto(Part::Info, Part::Line, 0);
  case Action::LineSequence:
    if (uint32_t start = sequences[function.first - draft->code->all().data()]; start != noSequence)
      return draft->offsetInto(Part::Info, Part::Line, start);
    return (*draft)[Part::Info].u32(noSequence);
  case Action::MacroInfo:
    return copyMacroInfo(*draft, value.number);
  case Action::Macros:
    return copyMacros(*draft, value.number);
  default:
    return;
  }
}

Slot AttributeWriter::slotAt(InputOffset target) const {
  if (uint32_t number = sharedPieces.find(target); number != OffsetIndex::absent)
    return slots[number];
  const PieceGraph &graph = draft->object->graph;
  PieceIndex piece = draft->unit->contains(target) ? noPiece : graph.find(target);
  return piece == noPiece ? noSlot : graph.pieces[piece].slot;
}

void AttributeWriter::writeSectionReference(InputOffset target) {
  if (Slot slot = slotAt(target); slot != noSlot)
    draft->hole(Part::Info, Fixup::SharedDie, slot);
  else
    draft->reference(Part::Info, Draft::DieForm::InSection, target);
  if (unsigned padding = draft->sectionReferenceSize() - 4)
    (*draft)[Part::Info].zeros(padding);
}

void AttributeWriter::writeAddress(const Value &value, FunctionCode function, bool isIndexed) {
  uint64_t address = draft->unit->address(value);
  // An address just past a part of a function belongs to that part, not to the next.
  bool isEnd = value.spec->name == DW_AT_high_pc || value.spec->name == DW_AT_call_return_pc;
  const CodeRange *code = function.around(address - isEnd);
  uint64_t linked = address + (code ? code : function.first)->shift;
  if (isIndexed)
    return (*draft)[Part::Info].uleb(draft->indexOfAddress(linked));
  if (address == function.first->begin)
    draft->noteSymbolUse(address);
  draft->address(Part::Info, linked);
}

} // namespace dsymkit
