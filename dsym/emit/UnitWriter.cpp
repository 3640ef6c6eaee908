#include "emit/UnitWriter.h"

#include "emit/Frames.h"
#include "emit/Macros.h"

namespace dsymkit {

void UnitWriter::write(Shard &shard, const EmitContext &context, const LineTableWriter *lineTable) {
  builder.reset(shard, context, lineTable);
  dies.reset();
  openPieces.clear();
  copyMacroTables(builder);
  if (shard.opensUnit())
    writeHeader();
  if (shard.kind == Shard::SharedUnit)
    writeSharedUnit();
  else if (shard.opensUnit())
    writeRoot();
  else
    reopenScopes();
  writePieces();
  // The unit's list of children goes on in the next shard.
  if (Buffer &info = builder[SectionId::Info]; !shard.closesUnit())
    info.truncate(info.size() - 1);
  if (shard.hasFrames)
    copyFrames(builder);
  builder.finish();
}

void UnitWriter::writeHeader() {
  Buffer &out = builder[SectionId::Info];
  Encoding encoding = builder.unit->encoding;
  out.beginLength();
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
    builder.reference(SectionId::Info, DieForm::InUnit4, builder.unit->signedType);
  }
}

void UnitWriter::writeRoot() {
  const Piece &root = builder.graph->pieces[0];
  llvm::SmallVector<AddressRange> ranges = builder.code->linkedRanges();
  size_t codeRanges = ranges.size();
  if (builder.policy.keepsData)
    llvm::append_range(ranges, builder.source->dataOf(*builder.unit));
  writeAddressRanges(builder, ranges);
  ranges.truncate(codeRanges);

  // Bounds around scattered code would claim other units' functions, so that needs a list.
  unsigned changes = ranges.empty() ? 0 : ranges.size() == 1 ? AddBounds : AddRanges;
  if (mayIndexAddresses(*builder.graph) && !builder.code->empty()) {
    builder.beginTable(SectionId::Addr);
    changes |= AddAddressTable;
  }
  StringRef origin = builder.source->origin;
  dies.writeDie(root.offset, changes | (root.hasOutputChildren ? 0 : DropChildren) |
                                 (origin.empty() ? 0 : ReplaceOrigin));
  if (!origin.empty())
    builder.writeString(builder.strings.addInput(origin));

  // Beside a list, compilers give a base of 0, and valgrind takes no other.
  bool hasBase = changes & AddBounds || (changes & AddRanges && !builder.policy.suitsGnuReaders);
  builder.baseAddress = hasBase ? ranges.front().begin : 0;
  assert((builder.shard->closesUnit() || builder.baseAddress == builder.shard->baseAddress) &&
         "the lists of all the unit's shards count from one address");
  if (changes & AddBounds)
    dies.writeBounds(ranges.front());
  if (changes & AddRanges) {
    builder.address(SectionId::Info, builder.baseAddress);
    writeRangeList(builder, ranges, ranges.front().begin);
  }
  if (changes & AddAddressTable)
    builder.offsetInto(SectionId::Info, SectionId::Addr, firstAddressEntry);
  if (root.hasOutputChildren) {
    writeImports();
    openPieces.add({&root, 1, {}});
  }
}

/// pahole gives up at an import. It steps over a block, whose children gdb takes as the unit's own.
void UnitWriter::writeImports() {
  static constexpr char block[] = {DW_TAG_lexical_block, DW_CHILDREN_yes, 0, 0};
  static constexpr char import[] = {
      DW_TAG_imported_unit, DW_CHILDREN_no, DW_AT_import, DW_FORM_ref_addr, 0, 0};
  if (builder.graph->imports.empty())
    return;
  Buffer &out = builder[SectionId::Info];
  builder.writeCode(builder.codeFor({block, sizeof block}));
  AbbreviationCode code = builder.codeFor({import, sizeof import});
  for (Slot slot : builder.graph->imports) {
    builder.writeCode(code);
    builder.relocated(SectionId::Info, Relocation::Type, slot);
    out.zeros(builder.sectionReferenceSize() - 4);
  }
  out.u8(0);
}

void UnitWriter::writeSharedUnit() {
  builder.define(builder.context->link.slotOfSharedUnit(builder.shard->outputUnit));
  dies.writeDie(builder.unit->firstDie, MakeSharedUnit);
  builder.writeString(
      builder.strings.addCopy(builder.context->movedDies->nameOf(builder.shard->outputUnit)));
  builder.offsetOfLineTable(SectionId::Info);
  copyFragments(builder, builder.context->movedDies->atTopOf(builder.shard->outputUnit),
                dies.scope());
  dies.closeLevel();
}

/// The shard before has closed the namespaces that this one starts in.
void UnitWriter::reopenScopes() {
  const List<Piece> &pieces = builder.graph->pieces;
  PieceIndex first = builder.shard->firstPiece;
  llvm::SmallVector<PieceIndex> scopes;
  for (PieceIndex index = pieces[first].parent; index != 0; index = pieces[index].parent)
    scopes.push_back(index);
  dies.openLevel();
  openPieces.add({&pieces[0], 1, {}});
  for (PieceIndex scope : llvm::reverse(scopes)) {
    openPieces.back().nextPiece = pieces[scope].end;
    openPiece(scope);
  }
  openPieces.back().nextPiece = first;
}

void UnitWriter::writePieces() {
  const List<Piece> &pieces = builder.graph->pieces;
  while (!openPieces.empty()) {
    OpenPiece &open = openPieces.back();
    bool hasMorePieces = open.nextPiece < std::min(open.piece->end, builder.shard->endPiece);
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
    bool isWithClass = piece.kind == PieceKind::Method && !piece.isOutOfClass &&
                       open.piece->disposition == Disposition::Written;
    PieceIndex index = std::exchange(open.nextPiece, piece.end);
    if (isWithClass)
      dies.writeSubtrees(piece.offset);
    else if (piece.isHost || piece.disposition != Disposition::Dropped)
      writePiece(index);
  }
}

void UnitWriter::writePiece(PieceIndex index) {
  const Piece &piece = builder.graph->pieces[index];
  if (piece.isHost && piece.isLeader)
    builder.define(piece.slot);
  else if (piece.isHost)
    copyFragments(builder, builder.context->movedDies->replacing(piece.slot), dies.scope());

  if (piece.disposition == Disposition::Dropped)
    return;
  if (piece.kind == PieceKind::Scope || piece.kind == PieceKind::Class)
    openPiece(index);
  else if (!builder.policy.keepsData)
    dies.writeBacktraceDies(piece.offset);
  else
    dies.writeSubtrees(piece.offset);
}

void UnitWriter::openPiece(PieceIndex index) {
  const Piece &piece = builder.graph->pieces[index];
  const Abbreviation &die = *builder.unit->dieAt(piece.offset).abbreviation;
  bool isDeclared =
      piece.disposition == Disposition::Declared || builder.policy.onlyDeclares(die.tag);
  bool hasOwnChildren = piece.kind == PieceKind::Class && die.hasChildren;
  bool hasChildren = piece.hasOutputChildren || hasOwnChildren || !membersOf(piece).empty();
  InputOffset firstChild = dies.writeDie(piece.offset, (isDeclared ? MakeDeclaration : 0) |
                                                           changeOfChildren(die, hasChildren));
  if (hasChildren)
    openPieces.add({&piece, index + 1, hasOwnChildren ? firstChild : InputOffset()});
}

Fragments UnitWriter::membersOf(const Piece &piece) const {
  return piece.isLeader && piece.isHost ? builder.context->movedDies->membersOf(piece.slot)
                                        : Fragments();
}

void UnitWriter::closePiece() {
  copyFragments(builder, membersOf(*openPieces.takeLast().piece), dies.scope());
  dies.closeLevel();
}

void UnitWriter::writeOwnChildren(const Piece &owner, InputOffset from, InputOffset until) {
  if (owner.disposition == Disposition::Written) {
    dies.writeSubtrees(from, until);
    return;
  }
  // A declaration needs only the template arguments that its name lacks.
  while (owner.traits.hasSimpleName && from < until && builder.graph->startsDie(from))
    from = isTemplateParameterTag(builder.unit->dieAt(from).tag())
               ? dies.writeSubtrees(from)
               : builder.unit->endOfSubtree(from);
}

void joinShards(std::span<Shard *const> shards) {
  uint64_t infoSize = 0;
  uint64_t addressesSize = 0;
  for (Shard *shard : shards) {
    shard->offsetInUnit = infoSize;
    shard->firstAddressIndex =
        (addressesSize - std::min<uint64_t>(addressesSize, firstAddressEntry)) /
        shard->input().encoding.addressSize;
    infoSize += shard->contributions[SectionId::Info].size();
    addressesSize += shard->contributions[SectionId::Addr].size();
  }
  PerSection<Buffer> &first = shards[0]->contributions;
  store<uint32_t>(first[SectionId::Info].at(0), infoSize - 4);
  if (!first[SectionId::Addr].empty())
    store<uint32_t>(first[SectionId::Addr].at(0), addressesSize - 4);
}

} // namespace dsymkit
