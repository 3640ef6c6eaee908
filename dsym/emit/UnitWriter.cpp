#include "emit/UnitWriter.h"

#include "emit/Frames.h"
#include "emit/Lines.h"

namespace dsymkit {

void UnitWriter::write(OutputUnit &output, const EmitContext &context, bool carriesFrames) {
  draft.reset(output);
  planner.reset(draft, context.abbreviations, canShareTypes(*draft.unit, context.options));
  collector.reset(context.accelerator, *draft.object->input.info, draft.strings);
  attributes.reset(writeLineTable(draft));
  levels.assign(1, {});

  size_t start = draft[Part::Info].beginLength();
  writeHeader();
  writePieces(output.root);
  draft[Part::Info].endLength(start);
  if (carriesFrames)
    copyFrames(draft);
  draft.finish(output, context.stringSlots, context.lineStringSlots);
  output.index = collector.finish();
}

void UnitWriter::writeHeader() {
  Buffer &out = draft[Part::Info];
  Encoding encoding = draft.unit->encoding;
  out.u16(encoding.version);
  if (encoding.version >= 5) {
    out.u8(draft.unit->type == DW_UT_partial ? DW_UT_partial : DW_UT_compile);
    out.u8(encoding.addressSize);
  }
  out.u32(0); // SharedAbbreviations knows where the table is
  if (encoding.version < 5)
    out.u8(encoding.addressSize);
}

void UnitWriter::writePieces(PieceIndex root) {
  const std::vector<Piece> &pieces = draft.object->graph.pieces;
  writeRoot(pieces[root]);
  for (PieceIndex index = root + 1; levels.size() > 1;) {
    if (index >= levels.back().end) {
      draft[Part::Info].u8(0);
      levels.pop_back();
      continue;
    }
    const Piece &piece = pieces[index];
    if (piece.fate == Fate::Dropped) {
      index = piece.end;
      continue;
    }
    if (piece.isWinner)
      draft.winners.push_back({piece.slot, draft.infoOffset()});
    attributes.enter(piece);
    if (holdsPieces(piece.kind))
      writeHolder(piece);
    else
      writeSubtrees(piece.offset, piece.subtreeCount);
    index = piece.hasOutputChildren ? index + 1 : piece.end;
  }
}

void UnitWriter::writeRoot(const Piece &root) {
  llvm::SmallVector<AddressRange, 0> ranges;
  for (const CodeRange &code : draft.code->all())
    ranges.push_back({code.begin + code.shift, code.end + code.shift});
  coalesce(ranges);
  writeAddressRanges(draft, ranges);
  bool hasAddressTable = draft.unit->encoding.version >= 5 && !draft.code->all().empty();
  if (hasAddressTable)
    draft.beginTable(Part::Addr);

  // Bounds around scattered code would claim other units' functions, so that needs a list.
  unsigned changes = ranges.empty() ? 0 : ranges.size() == 1 ? AddBounds : AddRanges;
  changes |= DropCode | ReplaceBases | (root.hasOutputChildren ? 0 : DropChildren);
  Die die = draft.unit->root();
  attributes.enter(root);
  writeDie(root.offset, *die.abbreviation, die.values, changes);
  draft.baseAddress = ranges.empty() ? 0 : ranges.front().begin;
  if (changes & AddBounds)
    writeBounds(ranges.front());
  if (changes & AddRanges) {
    draft.address(Part::Info, draft.baseAddress);
    writeRangeList(draft, ranges, draft.baseAddress);
  }
  if (draft.unit->encoding.version >= 5)
    draft.offsetInto(Part::Info, Part::StrOffsets, Draft::firstTableEntry);
  if (hasAddressTable)
    draft.offsetInto(Part::Info, Part::Addr, Draft::firstTableEntry);
  levels.back().end = root.end;
}

void UnitWriter::writeBounds(AddressRange range) {
  draft.address(Part::Info, range.begin);
  if (draft.unit->encoding.version >= 4)
    draft[Part::Info].u32(range.end - range.begin);
  else
    draft.address(Part::Info, range.end);
}

void UnitWriter::writeHolder(const Piece &piece) {
  Die die = draft.unit->dieAt(piece.offset);
  bool isDeclared = piece.fate == Fate::Declared;
  writeDie(piece.offset, *die.abbreviation, die.values,
           (isDeclared ? MakeDeclaration : 0) | (piece.hasOutputChildren ? 0 : DropChildren));
  if (isDeclared && draft.unit->encoding.version < 4)
    draft[Part::Info].u8(true);
  if (piece.hasOutputChildren)
    levels.back().end = piece.end;
}

void UnitWriter::writeSubtrees(InputOffset offset, unsigned count) {
  Cursor cursor = draft.unit->cursorAt(offset);
  size_t depth = levels.size();
  do {
    offset = InputOffset(cursor.offset());
    const Abbreviation *abbreviation = draft.unit->readCode(cursor);
    if (!abbreviation) {
      draft[Part::Info].u8(0);
      levels.pop_back();
    } else if (abbreviation->tag == DW_TAG_subprogram ||
               (abbreviation->tag == DW_TAG_label && !levels.back().isInFunction)) {
      cursor.skip(writeFunction(offset, *abbreviation, cursor.offset()));
    } else {
      writeDie(offset, *abbreviation, cursor, 0);
    }
  } while (levels.size() > depth || --count > 0);
}

[[gnu::always_inline]] inline void UnitWriter::writeDie(InputOffset offset,
                                                        const Abbreviation &abbreviation,
                                                        Cursor &cursor, unsigned changes) {
  IndexScope scope = writeValues(offset, abbreviation, cursor, changes, levels.back());
  if (abbreviation.hasChildren && !(changes & DropChildren)) {
    Level &level = levels.emplace_back();
    level = levels.end()[-2];
    level.scope = scope;
  }
}

size_t UnitWriter::writeFunction(InputOffset offset, const Abbreviation &abbreviation,
                                 size_t valuesOffset) {
  const Die die{draft.unit, &abbreviation, draft.unit->cursorAt(InputOffset(valuesOffset))};
  // In its place from the start, as copying it right after it is written would stall.
  Level &level = levels.emplace_back();
  level.scope = levels.end()[-2].scope;
  level.function = findCodeOf(die);
  level.isInFunction = true;
  const CodeRange *code = level.function.first;
  bool isThunk = code && code->extent == CodeRange::Thunk;
  Cursor cursor = die.values;
  level.scope =
      writeValues(offset, *die.abbreviation, cursor, isThunk ? DropCode | AddBounds : 0, level);
  if (isThunk) {
    writeBounds({code->begin + code->shift, code->end + code->shift});
    level.function = {};
  }
  if (!die.abbreviation->hasChildren)
    levels.pop_back();
  return cursor.position() - die.values.position();
}

[[gnu::always_inline]] inline IndexScope UnitWriter::writeValues(InputOffset offset,
                                                                 const Abbreviation &abbreviation,
                                                                 Cursor &cursor, unsigned changes,
                                                                 const Level &level) {
  const Cursor values = cursor;
  auto die = [&] { return Die{draft.unit, &abbreviation, values}; };
  DieStatus status{level.function && abbreviation.has(HasLowPc | HasRanges),
                   abbreviation.has(IsDeclaration) || changes & MakeDeclaration};
  if (!level.function)
    changes |= DropCode;
  if (abbreviation.has(HasLocationExpression | HasConstValue))
    changes |= judgeLocation(die(), level, status);

  UnitOffset placed = draft.infoOffset();
  draft.place(offset);
  attributes.write(planner.planFor(abbreviation, changes), cursor, level.function);
  if (std::optional<IndexScope> scope = collector.scopeIfUnindexed(abbreviation.tag, status))
    return *scope;
  return collector.addCandidate(die(), placed, status, level.scope);
}

FunctionCode UnitWriter::findCodeOf(const Die &die) const {
  if (!die.has(HasLowPc | HasRanges) || die.has(IsDeclaration))
    return {};
  const CodeRange *code = nullptr;
  if (die.has(HasRanges)) {
    for (AddressRange range : codeRangesOf(die))
      code = code ? code : codeStartingAt(range.begin);
  } else {
    code = codeStartingAt(draft.unit->address(die.find(DW_AT_low_pc, ValueKind::Address)));
  }
  return {code, die.has(HasRanges) ? draft.code : nullptr};
}

const CodeRange *UnitWriter::codeStartingAt(uint64_t address) const {
  const CodeRange *code = draft.code->find(address);
  return code && code->begin == address ? code : nullptr;
}

[[gnu::always_inline]] inline unsigned UnitWriter::judgeLocation(const Die &die, const Level &level,
                                                                 DieStatus &status) const {
  bool isVariable = die.tag() == DW_TAG_variable || die.tag() == DW_TAG_constant;
  status.isLive |= isVariable && die.has(HasConstValue) && !level.isInFunction;
  if (!die.has(HasLocationExpression))
    return 0;
  AddressUse use = draft.object->input.useIn(
      die.find(DW_AT_location, ValueKind::Expression).block(), *draft.unit);
  status.isLive |= isVariable && use == AddressUse::Live;
  bool isDead =
      use == AddressUse::None ? level.isInFunction && !level.function : use == AddressUse::Dead;
  return isDead ? DropLocation : 0;
}

} // namespace dsymkit
