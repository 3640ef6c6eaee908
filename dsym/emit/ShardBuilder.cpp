#include "emit/ShardBuilder.h"

#include "emit/SharedAbbreviations.h"

namespace dsymkit {
namespace {

/// Those of the sorted `records` whose offsets lie in a shard.
template <typename Records, typename Offset>
auto within(const Shard &shard, const Records &records, Offset offsetOf) {
  return llvm::make_range(std::ranges::lower_bound(records, shard.from, {}, offsetOf),
                          std::ranges::lower_bound(records, shard.until, {}, offsetOf));
}

/// Removes the records from `first` on that are about `section`.
template <typename Record> void removeFrom(List<Record> &records, size_t first, SectionId section) {
  auto isInSection = [&](const Record &record) { return record.section == section; };
  records.truncate(std::remove_if(records.begin() + first, records.end(), isInSection) -
                   records.begin());
}

} // namespace

void ShardBuilder::reset(Shard &output, const EmitContext &linkContext,
                         const LineTableWriter *table) {
  context = &linkContext;
  shard = &output;
  graph = output.graph;
  source = graph->source;
  policy = graph->policy;
  unit = graph->input;
  code = &graph->code;
  lineTable = table;
  isMoved = output.kind == Shard::MovedDies;
  opensUnit = output.opensUnit();
  version = unit->encoding.version;
  baseAddress = output.baseAddress;

  // About one new string in 128 bytes spares the table most of its growth.
  size_t size = std::min<size_t>(unit->size(), output.until.value - output.from.value);
  bool hasIndexes = output.kind == Shard::Unit && output.isWholeUnit() && unit->strOffsetsBase != 0;
  strings.reset(output.kind != Shard::Unit || hasIndexes ? 0
                                                         : std::min<size_t>(size / 128, 1 << 15));
  if (hasIndexes)
    strings.expectIndexesOf(*unit);
  lineStrings.reset(0);
  strings.prefixMap = lineStrings.prefixMap =
      context->prefixMap.empty() ? nullptr : &context->prefixMap;
  collector.reset(context->accelerator, *source->info, strings);

  for (Buffer &contribution : contributions)
    contribution.clear();
  relocations.clear();
  foreignDies.clear();
  places.all.clear();
  symbolUses.clear();
  ownCodes.clear();
  listCopies.shrink_and_clear();
  recentTargets.fill({});
  recentAddresses.fill({0, noIndex});
  addressCount = 0;
}

void ShardBuilder::rollBack(Checkpoint to) {
  contributions[to.section].truncate(to.size);
  removeFrom(relocations, to.relocations, to.section);
  removeFrom(symbolUses, to.symbolUses, to.section);
}

void ShardBuilder::warn(WarningId id, StringRef cause, StringRef loss) {
  if (llvm::none_of(shard->warnings, [&](const Warning &earlier) { return earlier.loss == loss; }))
    shard->warnings.emplace_back(id, cause, loss);
}

void ShardBuilder::offsetOfLineTable(SectionId section) {
  if (!lineTable)
    unit->rejectDie(unit->firstDie, "the line table cannot be read");
  relocated(section, Relocation::LineTable, 0);
}

std::optional<std::string> ShardBuilder::mappedPath(StringRef path) const {
  std::optional<std::string> bySource = source->remappedPath(path);
  std::optional<std::string> byUser = context->prefixMap.mapPath(bySource ? *bySource : path);
  return byUser ? byUser : bySource;
}

AbbreviationCode ShardBuilder::codeFor(StringRef declaration) {
  uint32_t commonCount = isMoved ? 0 : context->abbreviations->commonCountIn(*shard);
  uint32_t number = commonCount == 0 ? 0 : context->abbreviations->commonCodeOf(declaration);
  if (number != 0)
    return {number, 1, false};

  auto [own, isNew] = ownCodes.try_emplace(declaration, ownCodes.size());
  if (isNew)
    shard->declarations.emplace_back(declaration);
  if (isMoved)
    return {own->second, 4, true};
  uint8_t bytes[8] = {};
  unsigned size = llvm::encodeULEB128(commonCount + own->second + 1, bytes);
  assert(size <= 4 && "a unit has fewer than 2^28 DIEs");
  return {load<uint32_t>(bytes), uint8_t(size), true};
}

void ShardBuilder::reference(SectionId section, DieForm form, InputOffset target) {
  graph->checkTarget(target);
  if (isMoved)
    unit->rejectDie(target, "a shared DIE names this one by its place in the unit");
  relocated(section, Relocation::InputDie, target.value, SectionId::Info, form);
}

UnitOffset ShardBuilder::placeOfEarlier(InputOffset die) const {
  const DiePlaces::Place *found =
      llvm::partition_point(places.all, [&](const auto &place) { return place.input < die; });
  if (found == places.all.end() || found->input != die)
    unit->rejectDie(die, "a reference leads to a DIE that cannot be kept");
  return found->output;
}

void ShardBuilder::define(Slot slot) {
  if (isMoved)
    relocated(SectionId::Info, Relocation::Definition, slot);
  else
    shard->leaders.push_back({slot, infoOffset()});
}

uint32_t ShardBuilder::indexOfAddress(uint64_t linked) {
  if (std::optional<uint32_t> index = findAddress(linked))
    return *index;
  address(SectionId::Addr, linked);
  recentAddresses[linked % recentAddresses.size()] = {linked, addressCount};
  return addressCount++;
}

uint32_t ShardBuilder::indexOfFunction(const CodeRange &function) {
  uint32_t index = indexOfAddress(function.linked().begin);
  uint32_t start = opensUnit ? firstAddressEntry : 0;
  symbolUses.add({SectionId::Addr, start + index * unit->encoding.addressSize, function.begin});
  return index;
}

void ShardBuilder::writePaddedIndex(SectionId section, uint32_t index) {
  unsigned size = paddedIndexSize(*unit);
  if (!llvm::isUIntN(7 * size, index))
    fail("the unit has too many addresses");
  relocations.add({uint32_t(contributions[section].size()), section, Relocation::AddressIndex});
  llvm::encodeULEB128(index, contributions[section].extend(size), size);
}

void ShardBuilder::beginTable(SectionId section) {
  Buffer &out = contributions[section];
  assert(out.empty() && "a shard has one table of each kind");
  out.beginLength();
  out.u16(5);
  out.u8(unit->encoding.addressSize);
  out.u8(0);
  if (section != SectionId::Addr)
    out.u32(0); // DIEs name their lists by offset, so no array of offsets follows
}

ShardBuilder::Resolved ShardBuilder::resolveLocal(InputOffset target, DieForm form) {
  // A share of a unit does not know yet how far into the unit it is.
  bool isWhole = shard->isWholeUnit();
  if (std::optional<UnitOffset> place = places.find(target);
      place && (isWhole || form == DieForm::InSection))
    return {target, isMoved ? Relocation::MovedDie : Relocation::Contribution, place->value};

  // Marking has exported the DIEs that a unit names in its siblings.
  if (unit->contains(target) && isMoved)
    graph->exports.push_back(target);
  else if (isWhole && (unit->contains(target) || form != DieForm::InSection))
    unit->rejectDie(target, "a reference leads to a DIE that cannot be kept");
  const UnitGraph *holder = unit->contains(target) ? graph : graph->siblingAt(target);
  assert(holder && "marking lists a target outside every unit as dangling");
  foreignDies.add({holder->number, target});
  return {target, Relocation::ForeignDie, uint32_t(foreignDies.size() - 1)};
}

// This is the step at which units come to share a type.
[[gnu::always_inline]] inline bool ShardBuilder::resolveReference(Relocation &relocation,
                                                                  uint8_t *field) {
  auto target = load<InputOffset>(field);
  if (relocation.kind == Relocation::InputDie) {
    Resolved resolved = resolveLocal(target, relocation.form);
    relocation.kind = resolved.kind;
    bool isFinal = relocation.form != DieForm::InSection && resolved.kind != Relocation::ForeignDie;
    storeDieOffset(field, isFinal ? relocation.form : DieForm::InSection, resolved.number);
    return !isFinal;
  }
  Resolved &recent = recentTargets[target.value % recentTargets.size()];
  // What is local to one moved piece is foreign to the next.
  if (recent.target != target || (isMoved && recent.kind != Relocation::Type)) {
    PieceRef piece = graph->pieceAt(target);
    recent = piece && !piece->isLocal() ? Resolved{target, Relocation::Type, piece->slot}
                                        : resolveLocal(target, DieForm::InSection);
  }
  relocation.kind = recent.kind;
  store(field, recent.number);
  return true;
}

void ShardBuilder::finishMovedPiece(Checkpoint start) {
  llvm::sort(places.all, [](const auto &a, const auto &b) { return a.input < b.input; });
  places.finish();
  for (Relocation &relocation : llvm::drop_begin(relocations, start.relocations))
    if (relocation.kind == Relocation::AnyCopy)
      resolveReference(relocation, contributions[SectionId::Info].at(relocation.position));
  places.all.clear();
}

/// Any DIE of a sharded unit may be the target of another shard. An export that is not written
/// here is shared, and is found by its slot.
void ShardBuilder::keepPlaces() {
  List<DiePlaces::Place> &kept = shard->places.all;
  if (!shard->isWholeUnit())
    kept = places.all.handOver();
  else
    for (InputOffset die : graph->exports)
      if (std::optional<UnitOffset> place = places.find(die);
          place && (kept.empty() || kept.back().input != die))
        kept.add({die, *place});
  shard->places.finish();
}

// References to DIEs that are already placed wait for this too: in a tight loop, their cache misses
// overlap.
void ShardBuilder::finish() {
  for (SectionId section : {SectionId::Rnglists, SectionId::Loclists})
    if (!contributions[section].empty())
      contributions[section].endLength(4);
  shard->index = collector.finish();
  shard->strings = strings.finish(context->stringSlots);
  shard->lineStrings = lineStrings.finish(context->lineStringSlots);
  for (auto [name, string] : llvm::zip(shard->index.names, std::exchange(shard->index.strings, {})))
    if (string != noString)
      name.offset = StringOffset(shard->strings.items[string].slot);

  places.finish();
  size_t kept = 0;
  for (Relocation relocation : relocations) {
    uint8_t *field = contributions[relocation.section].at(relocation.position);
    if (relocation.kind == Relocation::ShardString) {
      relocation.kind = Relocation::String;
      store(field, shard->strings.items[load<StringId>(field)].slot);
    } else if (relocation.kind == Relocation::AnyCopy || relocation.kind == Relocation::InputDie) {
      if (!resolveReference(relocation, field))
        continue;
    } else if (relocation.kind == Relocation::ShardLineString) {
      relocation.kind = Relocation::LineString;
      store(field, shard->lineStrings.items[load<StringId>(field)].slot);
    }
    relocations[kept++] = relocation;
  }
  relocations.truncate(kept);

  if (shard->kind == Shard::Unit) {
    for (const LeadingMethod &method :
         within(*shard, graph->leadingMethods, &LeadingMethod::offset))
      if (graph->pieces[method.owner].isHost)
        shard->leaders.push_back({method.slot, placeOfEarlier(method.offset)});
    keepPlaces();
  }
  for (auto [to, from] : llvm::zip(shard->contributions, contributions))
    to = from.handOver();
  shard->relocations = relocations.handOver();
  shard->foreignDies = foreignDies.handOver();
  shard->symbolUses = symbolUses.handOver();
}

} // namespace dsymkit
