#include "emit/UnitWriter.h"

#include "emit/Frames.h"
#include "emit/Lines.h"
#include "emit/Macros.h"

namespace dsymkit {
namespace {

/// gcc may put a call site of live code, with its parameters, in a function's abstract instance.
bool isOfLiveCall(const Source &source, const Die &die) {
  if (die.tag() == DW_TAG_call_site_parameter || die.tag() == DW_TAG_GNU_call_site_parameter)
    return true;
  if (die.tag() != DW_TAG_call_site && die.tag() != DW_TAG_GNU_call_site)
    return false;
  Value place =
      die.find(die.has(HasLowPc) ? DW_AT_low_pc : DW_AT_call_return_pc, ValueKind::Address);
  return place && place.spec->form == DW_FORM_addr &&
         source.liveCode({place.number - 1, place.number}, /*isLabel=*/false);
}

} // namespace

// Damage is rare, so the first attempt does not look for it. A unit is written twice at most.
void UnitWriter::write(OutputUnit &output, const EmitContext &linkContext, bool carriesFrames) {
  context = &linkContext;
  isCareful = !output.graph->danglingTargets.empty();
  try {
    writeOnce(output, carriesFrames);
  } catch (const Error &) {
    if (std::exchange(isCareful, true))
      throw;
    writeOnce(output, carriesFrames);
  }
}

void UnitWriter::writeOnce(OutputUnit &output, bool carriesFrames) {
  beginUnit(output);
  writePieces();
  assert(levels.size() == 1 && "every list of children is closed");
  builder[Part::Info].endLength(4);
  finish(output, carriesFrames);
}

void UnitWriter::beginHead(const OutputUnit &head, const EmitContext &linkContext) {
  context = &linkContext;
  isCareful = false;
  beginUnit(head);
  assert(builder.baseAddress == head.baseAddress && "the lists of all stretches count from it");
}

void UnitWriter::writeStretch(OutputUnit &stretch, const EmitContext &linkContext) {
  context = &linkContext;
  isCareful = false;
  reset(stretch);
  builder.baseAddress = stretch.baseAddress;
  reopenScopes();
  writePieces();
  // The unit's list of children goes on in the next stretch.
  if (Buffer &info = builder[Part::Info]; stretch.stretch.end != noPiece)
    info.truncate(info.size() - 1);
  finish(stretch, /*carriesFrames=*/false);
}

void UnitWriter::reset(const OutputUnit &output) {
  builder.reset(output);
  builder.macroImports = &context->macroImports;
  isLinked = builder.source->isLinked;
  planner.reset(builder, context->abbreviations);
  collector.reset(context->accelerator, *builder.source->info, builder.strings);
  levels.assign(1, {});
  openPieces.clear();
}

void UnitWriter::beginUnit(const OutputUnit &output) {
  reset(output);
  openLineTable();
  const CodeMap &code = output.codeOfSharedLines ? *output.codeOfSharedLines : *builder.code;
  if (output.copiesLineSequences)
    copyLiveSequences(builder, lineProgram);
  else
    attributes.reset(writeLineProgram(builder, code, lineProgram));
  auto [firstTable, endOfTables] = output.ownedMacroTables;
  copyImportedMacros(builder,
                     std::span(context->macroImports.tables).first(endOfTables).subspan(firstTable),
                     isCareful);

  builder[Part::Info].beginLength();
  writeHeader();
  writeRoot();
}

void UnitWriter::finish(OutputUnit &output, bool carriesFrames) {
  writeLineTable(builder, lineProgram);
  if (carriesFrames)
    copyFrames(builder);
  output.index = collector.finish();
  builder.finish(output, context->stringSlots, context->lineStringSlots);
}

void UnitWriter::reopenScopes() {
  const List<Piece> &pieces = builder.graph->pieces;
  llvm::SmallVector<PieceIndex> scopes;
  for (PieceIndex index = pieces[builder.stretch.begin].parent; index != 0;
       index = pieces[index].parent)
    scopes.push_back(index);
  levels.add();
  openPieces.add({&pieces[0], 1, {}});
  for (PieceIndex scope : llvm::reverse(scopes)) {
    openPieces.back().nextPiece = pieces[scope].end;
    builder.resetPlaces(pieces[scope].offset, pieces[scope].offset);
    openPiece(scope);
  }
  openPieces.back().nextPiece = builder.stretch.begin;
  builder.resetPlaces(builder.stretch.from, builder.stretch.until);
}

void UnitWriter::openLineTable() try {
  if (builder.unit->lineTable && !builder.lineTableOwner)
    builder.files.emplace(*builder.source, *builder.unit);
} catch (const Error &error) {
  builder.graph->warn(WarningId::DamagedLines, error.what(), "the line table is left out");
}

void UnitWriter::writeHeader() {
  Buffer &out = builder[Part::Info];
  Encoding encoding = builder.unit->encoding;
  out.u16(encoding.version);
  if (encoding.version >= 5) {
    out.u8(builder.unit->type == DW_UT_partial ? DW_UT_partial
           : builder.unit->isTypeUnit()        ? DW_UT_type
                                               : DW_UT_compile);
    out.u8(encoding.addressSize);
  }
  out.u32(0); // SharedAbbreviations knows where the table is
  if (encoding.version < 5)
    out.u8(encoding.addressSize);
  if (builder.unit->isTypeUnit()) {
    out.u64(builder.unit->signature);
    builder.reference(Part::Info, DieForm::InUnit4, builder.unit->signedType);
  }
}

void UnitWriter::writeRoot() {
  const Piece &root = builder.graph->pieces[0];
  llvm::SmallVector<AddressRange> ranges = builder.code->linkedRanges();
  size_t codeRanges = ranges.size();
  if (!builder.source->keepsOnlyBacktraces)
    llvm::append_range(ranges, builder.source->dataOf(*builder.unit));
  writeAddressRanges(builder, ranges);
  ranges.truncate(codeRanges);
  bool hasAddressTable = mayIndexAddresses(*builder.graph) && !builder.code->empty();
  if (hasAddressTable)
    builder.beginTable(Part::Addr);

  // Bounds around scattered code would claim other units' functions, so that needs a list.
  unsigned changes = ranges.empty() ? 0 : ranges.size() == 1 ? AddBounds : AddRanges;
  changes |= DropCode | ReplaceBases | (root.hasOutputChildren ? 0 : DropChildren);
  StringRef origin = builder.source->origin;
  Die die = builder.unit->root();
  writeDie(root.offset, *die.abbreviation, die.values,
           changes | (origin.empty() ? 0 : ReplaceOrigin));
  if (!origin.empty())
    builder.writeString(builder.strings.addView(origin));
  // Beside a list, compilers give a base of 0, and valgrind takes no other.
  bool hasBase = changes & AddBounds || (changes & AddRanges && !isLinked);
  builder.baseAddress = hasBase ? ranges.front().begin : 0;
  if (changes & AddBounds)
    writeBounds(ranges.front());
  if (changes & AddRanges) {
    builder.address(Part::Info, builder.baseAddress);
    writeRangeList(builder, ranges, ranges.front().begin);
  }
  if (builder.indexesStrings && !isLinked)
    builder.offsetInto(Part::Info, Part::StrOffsets, UnitBuilder::firstTableEntry);
  if (hasAddressTable)
    builder.offsetInto(Part::Info, Part::Addr, UnitBuilder::firstTableEntry);
  if (root.hasOutputChildren)
    openPieces.add({&root, 1, {}});
}

void UnitWriter::writeBounds(AddressRange range) {
  builder.address(Part::Info, range.begin);
  if (builder.unit->encoding.version >= 4)
    builder[Part::Info].u32(range.end - range.begin);
  else
    builder.address(Part::Info, range.end);
}

void UnitWriter::writePieces() {
  const List<Piece> &pieces = builder.graph->pieces;
  while (!openPieces.empty()) {
    OpenPiece &open = openPieces.back();
    bool hasMorePieces = open.nextPiece < std::min(open.piece->end, builder.stretch.end);
    if (open.piece->kind == PieceKind::Class) {
      InputOffset until = hasMorePieces ? pieces[open.nextPiece].offset : builder.unit->end;
      if (open.nextChild.value != 0 && open.nextChild < until)
        writeOwnChildren(*open.piece, open.nextChild, until);
    }
    if (!hasMorePieces) {
      closePiece();
      continue;
    }
    const Piece &piece = pieces[open.nextPiece];
    open.nextChild = piece.nextSibling;
    bool isWithClass = piece.kind == PieceKind::Method && open.piece->fate == Fate::Written;
    PieceIndex index = std::exchange(open.nextPiece, piece.end);
    if (isWithClass)
      writeSubtrees(piece.offset);
    else if (piece.isHost || piece.fate != Fate::Dropped)
      writePiece(index);
  }
}

void UnitWriter::writePiece(PieceIndex index) {
  const Piece &piece = builder.graph->pieces[index];
  if (piece.isHost && piece.isWinner) {
    builder.winners.push_back({piece.slot, builder.infoOffset()});
  } else if (piece.isHost) {
    Excerpt winner = context->excerpts.replacing(piece.slot);
    grafts.write(context->excerpts, {&winner, 1}, levels.back().scope);
  }
  if (piece.fate == Fate::Dropped)
    return;
  if (piece.kind == PieceKind::Scope || piece.kind == PieceKind::Class)
    openPiece(index);
  else if (builder.source->keepsOnlyBacktraces)
    writeBacktraceDies(piece.offset);
  else
    writeSubtrees(piece.offset);
}

void UnitWriter::openPiece(PieceIndex index) {
  const Piece &piece = builder.graph->pieces[index];
  Die die = builder.unit->dieAt(piece.offset);
  bool isDeclared = piece.fate == Fate::Declared ||
                    (builder.source->keepsOnlyBacktraces && isClassOrEnumTag(die.tag()));
  bool hasOwnChildren = piece.kind == PieceKind::Class && die.abbreviation->hasChildren;
  bool hasChildren = piece.hasOutputChildren || hasOwnChildren || !graftsOf(piece).empty();
  unsigned changes = isDeclared ? MakeDeclaration : 0;
  if (hasChildren != die.abbreviation->hasChildren)
    changes |= hasChildren ? AddChildren : DropChildren;
  writeDie(piece.offset, *die.abbreviation, die.values, changes);
  if (hasChildren)
    openPieces.add({&piece, index + 1, InputOffset(hasOwnChildren ? die.values.offset() : 0)});
}

std::span<const Excerpt> UnitWriter::graftsOf(const Piece &piece) const {
  return piece.isWinner && piece.isHost ? context->excerpts.membersOf(piece.slot)
                                        : std::span<const Excerpt>();
}

void UnitWriter::closePiece() {
  grafts.write(context->excerpts, graftsOf(*openPieces.takeLast().piece), levels.back().scope);
  builder[Part::Info].u8(0);
  levels.takeLast();
}

void UnitWriter::writeOwnChildren(const Piece &owner, InputOffset from, InputOffset until) {
  if (owner.fate == Fate::Written) {
    writeSubtrees(from, until);
    return;
  }
  // A declaration needs only the template arguments that its name lacks.
  while (owner.traits.hasSimpleName && from < until && builder.graph->startsDie(from))
    from = isTemplateParameterTag(builder.unit->dieAt(from).tag())
               ? writeSubtrees(from)
               : builder.unit->endOfSubtree(from);
}

InputOffset UnitWriter::writeSubtrees(InputOffset offset, InputOffset until) {
  Cursor cursor = builder.unit->cursorAt(offset);
  size_t depth = 0;
  size_t outerLevels = levels.size();
  do {
    const Abbreviation *abbreviation = builder.unit->readCode(cursor);
    if (!abbreviation && depth == 0)
      break;
    if (!abbreviation) {
      builder[Part::Info].u8(0);
      levels.takeLast();
    } else if (abbreviation->tag == DW_TAG_subprogram ||
               (abbreviation->tag == DW_TAG_label && !levels.back().isInFunction)) {
      cursor.skip(writeFunction(offset, *abbreviation, cursor.offset()));
    } else {
      writeDie(offset, *abbreviation, cursor, 0);
    }
    depth = levels.size() - outerLevels;
    offset = InputOffset(cursor.offset());
  } while (depth > 0 || offset < until);
  return offset;
}

void UnitWriter::writeBacktraceDies(InputOffset subtree) {
  listBacktraceDies(*builder.unit, subtree, backtraceDies);
  size_t outerLevels = levels.size();
  for (const BacktraceDie &listed : backtraceDies) {
    closeLevelsAbove(outerLevels + listed.depth);
    Die die = builder.unit->dieAt(listed.offset);
    bool hasChildren = &listed != &backtraceDies.back() && (&listed)[1].depth > listed.depth;
    unsigned changes = hasChildren ? 0 : DropChildren;
    if (die.tag() == DW_TAG_subprogram || die.tag() == DW_TAG_label)
      writeFunction(listed.offset, *die.abbreviation, die.values.offset(), changes);
    else
      writeDie(listed.offset, *die.abbreviation, die.values,
               changes | (isClassOrEnumTag(die.tag()) ? MakeDeclaration : 0));
  }
  closeLevelsAbove(outerLevels);
}

void UnitWriter::closeLevelsAbove(size_t count) {
  builder[Part::Info].zeros(levels.size() - count);
  levels.truncate(count);
}

[[gnu::always_inline]] inline void UnitWriter::writeDie(InputOffset offset,
                                                        const Abbreviation &abbreviation,
                                                        Cursor &cursor, unsigned changes) {
  IndexScope scope = writeValues(offset, abbreviation, cursor, changes, levels.back());
  if (changes & MakeDeclaration && builder.unit->encoding.version < 4)
    builder[Part::Info].u8(true);
  if (changes & AddChildren || (abbreviation.hasChildren && !(changes & DropChildren))) {
    Level &level = levels.add();
    level = levels.end()[-2];
    level.scope = scope;
  }
}

size_t UnitWriter::writeFunction(InputOffset offset, const Abbreviation &abbreviation,
                                 size_t valuesOffset, unsigned changes) {
  const Die die{builder.unit, &abbreviation, builder.unit->cursorAt(InputOffset(valuesOffset))};
  // In its place from the start, as copying it right after it is written would stall.
  Level &level = levels.add();
  level.scope = levels.end()[-2].scope;
  level.function = findCodeOf(die);
  level.isInFunction = true;
  const CodeRange *code = level.function.first;
  if (code && code->extent == CodeRange::Thunk)
    changes |= DropCode | AddBounds;
  else if (code && code->extent == CodeRange::CutShort && !die.has(HasRanges))
    changes |= DropBounds | AddBounds;
  unsigned wanted = namesToInherit(*builder.graph, abbreviation);
  auto [linkageName, name] = wanted ? inheritedNamesOf(die, wanted) : InheritedNames();
  changes |= (linkageName == noString ? 0 : AddLinkageName) | (name == noString ? 0 : AddName);

  Cursor cursor = die.values;
  level.scope = writeValues(offset, abbreviation, cursor, changes, level);
  if (changes & AddLinkageName)
    builder.writeString(linkageName);
  if (changes & AddName)
    builder.writeString(name);
  if (changes & AddBounds) {
    builder.noteSymbolUse(Part::Info, code->begin);
    writeBounds(code->linked());
  }
  if (changes & DropCode)
    level.function = {};
  if (!abbreviation.hasChildren || changes & DropChildren)
    levels.takeLast();
  return cursor.position() - die.values.position();
}

UnitWriter::InheritedNames UnitWriter::inheritedNamesOf(const Die &die, unsigned wanted) try {
  builder.graph->checkTarget(die.unit->target(die.find(DW_AT_specification, ValueKind::Reference)));
  DieNames names = namesOf(*builder.source->info, die);
  return {wanted & AddLinkageName ? builder.strings.add(names.linkageName) : noString,
          wanted & AddName ? builder.strings.add(names.name) : noString};
} catch (const Error &) {
  return {}; // The damage is reported when the DIE that has it is written.
}

[[gnu::always_inline]] inline DieStatus UnitWriter::judge(const Abbreviation &abbreviation,
                                                          AddressUse location, const Level &level,
                                                          unsigned &changes) {
  Enclosing function = level.function       ? Enclosing::LiveFunction
                       : level.isInFunction ? Enclosing::DeadFunction
                                            : Enclosing::NoFunction;
  if (abbreviation.has(HasLocationExpression) &&
      (location == AddressUse::None ? function == Enclosing::DeadFunction
                                    : location == AddressUse::Dead))
    changes |= DropLocation;
  return {isLive(abbreviation, function, location),
          abbreviation.has(IsDeclaration) || changes & MakeDeclaration};
}

[[gnu::always_inline]] inline IndexScope UnitWriter::writeValues(InputOffset offset,
                                                                 const Abbreviation &abbreviation,
                                                                 Cursor &cursor, unsigned changes,
                                                                 const Level &level) {
  if (!level.function)
    changes |= DropCode;
  if (isCareful) [[unlikely]] {
    abbreviation.skip(cursor);
    return writeSoundValues(offset, changes, level);
  }
  const Cursor values = cursor;
  auto die = [&] { return Die{builder.unit, &abbreviation, values}; };
  AddressUse location =
      abbreviation.has(HasLocationExpression) ? locationOf(die()) : AddressUse::None;
  DieStatus status = judge(abbreviation, location, level, changes);
  if (isLinked) [[unlikely]] {
    if (!level.function && isOfLiveCall(*builder.source, die()))
      changes &= ~(DropCode | DropLocation);
    changes |= changeByTargets(*builder.graph, die(), offset);
  }

  UnitOffset placed = builder.infoOffset();
  builder.place(offset);
  attributes.write(planner.planFor(abbreviation, changes), cursor, level.function);
  if (changes & AddFile) [[unlikely]]
    builder[Part::Info].uleb(inheritedFileOf(*builder.graph, die()).number);
  if (std::optional<IndexScope> scope = collector.scopeIfUnindexed(abbreviation.tag, status))
    return *scope;
  return collector.addCandidate(die(), placed, status, level.scope);
}

/// Like writeValues(), but leaves out the attributes that are damaged.
IndexScope UnitWriter::writeSoundValues(InputOffset offset, unsigned changes, const Level &level) {
  Die die = builder.unit->dieAt(offset);
  const Abbreviation &abbreviation = *die.abbreviation;
  AddressUse location = AddressUse::Dead;
  try {
    location = locationOf(die);
  } catch (const Error &error) {
    builder.graph->warn(WarningId::DamagedAttribute, error.what(), damagedAttributeLoss);
  }
  DieStatus status = judge(abbreviation, location, level, changes);
  AttributeSet damaged = attributes.findDamage(die, planner.translator, changes, level.function);

  UnitOffset placed = builder.infoOffset();
  builder.place(offset);
  Cursor values = die.values;
  attributes.write(damaged.any() ? planner.planWithout(damaged, abbreviation, changes)
                                 : planner.planFor(abbreviation, changes),
                   values, level.function);

  // The index must not find in the DIE what the output lacks.
  std::vector<AttributeSpec> specs = abbreviation.attributes;
  for (auto [position, spec] : llvm::enumerate(specs))
    if (damaged[position])
      spec.name = DW_AT_lo_user;
  Abbreviation sound(abbreviation.tag, abbreviation.hasChildren, specs);
  status.isLive &= !abbreviation.has(HasLowPc | HasRanges) || sound.has(HasLowPc | HasRanges);
  try {
    return collector.add({die.unit, &sound, die.values}, placed, status, level.scope);
  } catch (const Error &) {
    return {}; // Its name is in a damaged DIE, which is reported when that is written.
  }
}

FunctionCode UnitWriter::findCodeOf(const Die &die) const try {
  if (!die.has(HasLowPc | HasRanges) || die.has(IsDeclaration))
    return {};
  const CodeRange *code = nullptr;
  if (die.has(HasRanges)) {
    for (AddressRange range : codeRangesOf(die))
      code = code ? code : codeStartingAt(range.begin);
  } else {
    code = codeStartingAt(builder.unit->address(die.find(DW_AT_low_pc, ValueKind::Address)));
  }
  return {code, die.has(HasRanges) ? builder.code : nullptr};
} catch (const Error &) {
  return {}; // Marking has reported it.
}

const CodeRange *UnitWriter::codeStartingAt(uint64_t address) const {
  const CodeRange *code = builder.code->find(address);
  return code && code->begin == address ? code : nullptr;
}

[[gnu::always_inline]] inline AddressUse UnitWriter::locationOf(const Die &die) const {
  return builder.source->useIn(die.find(DW_AT_location, ValueKind::Expression).block(), *die.unit);
}

} // namespace dsymkit
