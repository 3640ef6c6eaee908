#include "emit/DieWriter.h"

#include "index/Liveness.h"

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

void DieWriter::reset() {
  planner.reset();
  attributes.reset();
  levels.assign(1, {});
}

void DieWriter::setVersion(uint16_t version) {
  if (std::exchange(builder.version, version) != version)
    planner.reset();
}

void DieWriter::writeBounds(AddressRange range) {
  builder.address(SectionId::Info, range.begin);
  if (builder.unit->encoding.version >= 4)
    builder[SectionId::Info].u32(range.end - range.begin);
  else
    builder.address(SectionId::Info, range.end);
}

InputOffset DieWriter::writeSubtrees(InputOffset offset, InputOffset until) {
  Cursor cursor = builder.unit->cursorAt(offset);
  size_t depth = 0;
  size_t outerLevels = levels.size();
  do {
    const Abbreviation *abbreviation = builder.unit->readCode(cursor);
    if (!abbreviation && depth == 0)
      break;
    if (!abbreviation) {
      builder[SectionId::Info].u8(0);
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

void DieWriter::writeBacktraceDies(InputOffset subtree) {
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
               changes | (builder.policy.onlyDeclares(die.tag()) ? MakeDeclaration : 0));
  }
  closeLevelsAbove(outerLevels);
}

void DieWriter::closeLevelsAbove(size_t count) {
  builder[SectionId::Info].zeros(levels.size() - count);
  levels.truncate(count);
}

[[gnu::always_inline]] inline void DieWriter::writeDie(InputOffset offset,
                                                       const Abbreviation &abbreviation,
                                                       Cursor &cursor, unsigned changes) {
  IndexScope scope = writeValues(offset, abbreviation, cursor, changes, levels.back());
  if (changes & MakeDeclaration && builder.version < 4)
    builder[SectionId::Info].u8(true);
  if (changes & AddChildren || (abbreviation.hasChildren && !(changes & DropChildren))) {
    Level &level = levels.add();
    level = levels.end()[-2];
    level.scope = scope;
  }
}

InputOffset DieWriter::writeDie(InputOffset offset, unsigned changes) {
  Die die = builder.unit->dieAt(offset);
  writeDie(offset, *die.abbreviation, die.values, changes);
  return InputOffset(die.values.offset());
}

size_t DieWriter::writeFunction(InputOffset offset, const Abbreviation &abbreviation,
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
  StringId linkageName = changeForInlining(abbreviation) ? inheritedLinkageNameOf(die) : noString;
  changes |= linkageName == noString ? 0 : AddLinkageName;

  Cursor cursor = die.values;
  level.scope = writeValues(offset, abbreviation, cursor, changes, level);
  if (changes & AddLinkageName)
    builder.writeString(linkageName);
  if (changes & AddBounds) {
    builder.noteSymbolUse(SectionId::Info, code->begin);
    writeBounds(code->linked());
  }
  if (changes & DropCode)
    level.function = {};
  if (!abbreviation.hasChildren || changes & DropChildren)
    levels.takeLast();
  return cursor.position() - die.values.position();
}

StringId DieWriter::inheritedLinkageNameOf(const Die &die) try {
  builder.graph->checkTarget(die.unit->target(die.find(DW_AT_specification, ValueKind::Reference)));
  return builder.strings.add(namesOf(*builder.source->info, die).linkageName);
} catch (const Error &) {
  return noString; // The damage is reported when the DIE that has it is written.
}

[[gnu::always_inline]] inline DieStatus DieWriter::judge(const Abbreviation &abbreviation,
                                                         AddressUse location, const Level &level,
                                                         unsigned &changes) {
  Enclosing function = level.function       ? Enclosing::LiveFunction
                       : level.isInFunction ? Enclosing::DeadFunction
                                            : Enclosing::NoFunction;
  // Live code may call a procedure in its abstract instance, which has no code itself.
  bool needsFrame = abbreviation.tag != DW_TAG_dwarf_procedure;
  if (abbreviation.has(HasLocationExpression) &&
      (location == AddressUse::None ? function == Enclosing::DeadFunction && needsFrame
                                    : location == AddressUse::Dead))
    changes |= DropLocation;
  return {isLive(abbreviation, function, location),
          abbreviation.has(IsDeclaration) || changes & MakeDeclaration};
}

/// gfortran puts a string's type outside its function, with a location list for the length.
[[gnu::always_inline]] inline bool DieWriter::hasListForOtherCode(const Abbreviation &die,
                                                                  const Level &level) const {
  bool isLocal =
      level.isInFunction && (die.tag == DW_TAG_variable || die.tag == DW_TAG_formal_parameter);
  if (!die.has(HasLocationList) || die.has(HasRanges) || isLocal || builder.isMoved)
    return false;
  auto isAddress = [](const AttributeSpec &spec) { return spec.kind == ValueKind::Address; };
  return !builder.code->all().empty() && llvm::none_of(die.attributes, isAddress);
}

// Damage is rare, so the first attempt does not look for it.
[[gnu::always_inline]] inline IndexScope DieWriter::writeValues(InputOffset offset,
                                                                const Abbreviation &abbreviation,
                                                                Cursor &cursor, unsigned changes,
                                                                const Level &level) {
  if (!level.function && !hasListForOtherCode(abbreviation, level))
    changes |= DropCode;
  ShardBuilder::Checkpoint start = builder.checkpoint(SectionId::Info);
  builder.place(offset);
  try {
    return writeAllValues(offset, abbreviation, cursor, changes, level);
  } catch (const Error &) {
    builder.rollBack(start);
    cursor = builder.unit->dieAt(offset).values;
    abbreviation.skip(cursor);
    return writeSoundValues(offset, changes, level);
  }
}

[[gnu::always_inline]] inline IndexScope DieWriter::writeAllValues(InputOffset offset,
                                                                   const Abbreviation &abbreviation,
                                                                   Cursor &cursor, unsigned changes,
                                                                   const Level &level) {
  const Cursor values = cursor;
  auto die = [&] { return Die{builder.unit, &abbreviation, values}; };
  AddressUse location =
      abbreviation.has(HasLocationExpression) ? locationOf(die()) : AddressUse::None;
  DieStatus status = judge(abbreviation, location, level, changes);
  if (builder.policy.favoursSize) [[unlikely]]
    changes = withChangesByValues(die(), offset, changes, level);

  UnitOffset placed = builder.infoOffset();
  attributes.write(planner.planFor(abbreviation, changes), cursor, level.function);
  EntryCollector &collector = builder.collector;
  if (std::optional<IndexScope> scope = collector.scopeIfUnindexed(abbreviation.tag, status))
    return *scope;
  return collector.addCandidate(die(), placed, status, level.scope);
}

unsigned DieWriter::withChangesByValues(Die die, InputOffset offset, unsigned changes,
                                        const Level &level) const {
  if (builder.isMoved)
    return changes | (builder.graph->isInOwnFile(die) ? DropPlace : 0);
  if (!level.function && isOfLiveCall(*builder.source, die))
    changes &= ~(DropCode | DropLocation);
  return changes | changeByTargets(*builder.graph, die, offset);
}

/// Like writeAllValues(), but tries again without each attribute that turns out to be damaged.
IndexScope DieWriter::writeSoundValues(InputOffset offset, unsigned changes, const Level &level) {
  Die die = builder.unit->dieAt(offset);
  const Abbreviation &abbreviation = *die.abbreviation;
  AddressUse location = AddressUse::Dead;
  try {
    location = locationOf(die);
  } catch (const Error &error) {
    builder.warn(WarningId::DamagedAttribute, error.what(), damagedAttributeLoss);
  }
  DieStatus status = judge(abbreviation, location, level, changes);

  ShardBuilder::Checkpoint start = builder.checkpoint(SectionId::Info);
  std::vector<AttributeSpec> specs = abbreviation.attributes;
  for (AttributeSet damaged;;) {
    Cursor values = die.values;
    try {
      attributes.write(planner.planWithout(damaged, abbreviation, changes), values, level.function);
      break;
    } catch (const Error &error) {
      builder.rollBack(start);
      builder.warn(WarningId::DamagedAttribute, error.what(), damagedAttributeLoss);
    }
    // It is the first one that ends where the attempt stopped, and is not left out yet.
    size_t position = 0;
    for (Cursor cursor = die.values;; ++position) {
      assert(position < specs.size() && "only an attribute that is written can be damaged");
      readValue(cursor, specs[position]);
      if (cursor.offset() == values.offset() && !damaged[position])
        break;
    }
    damaged.set(position);
    // The index must not find in the DIE what the output lacks.
    specs[position].name = DW_AT_lo_user;
  }

  Abbreviation sound(abbreviation.tag, abbreviation.hasChildren, specs);
  status.isLive &= !abbreviation.has(HasLowPc | HasRanges) || sound.has(HasLowPc | HasRanges);
  try {
    return builder.collector.add({die.unit, &sound, die.values}, UnitOffset(start.size), status,
                                 level.scope);
  } catch (const Error &) {
    return {}; // Its name is in a damaged DIE, which is reported when that is written.
  }
}

FunctionCode DieWriter::findCodeOf(const Die &die) const try {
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

const CodeRange *DieWriter::codeStartingAt(uint64_t address) const {
  const CodeRange *code = builder.code->find(address);
  return code && code->begin == address ? code : nullptr;
}

[[gnu::always_inline]] inline AddressUse DieWriter::locationOf(const Die &die) const {
  Bytes expression = die.find(DW_AT_location, ValueKind::Expression).block();
  // Among moved DIEs, only a method that nothing refers to has an address, as a template argument.
  if (builder.isMoved && !isPlainExpression(expression))
    return AddressUse::Dead;
  return builder.source->useIn(expression, *die.unit);
}

} // namespace dsymkit
