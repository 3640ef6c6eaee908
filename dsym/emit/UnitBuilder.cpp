#include "emit/UnitBuilder.h"

#include "llvm/ADT/ScopeExit.h"

namespace dsymkit {
namespace {

/// Those of the sorted `records` whose offsets lie in a stretch.
template <typename Records, typename Offset>
auto within(Stretch stretch, const Records &records, Offset offsetOf) {
  return std::span(std::ranges::lower_bound(records, stretch.from, {}, offsetOf),
                   std::ranges::lower_bound(records, stretch.until, {}, offsetOf));
}

} // namespace

void UnitBuilder::reset(const OutputUnit &output) {
  graph = output.graph;
  stretch = output.stretch;
  indexesStrings = output.indexesStrings;
  lineTableOwner = output.lineTableOwner;
  source = graph->source;
  unit = graph->input;
  code = &graph->code;
  baseAddress = 0;
  files.reset();
  // About one new string in 128 bytes spares the table most of its growth.
  size_t size = std::min<size_t>(unit->size(), stretch.until.value - stretch.from.value);
  bool expectsIndexes = unit->encoding.version >= 5 && stretch.isWholeUnit();
  strings.reset(expectsIndexes ? 0 : std::min<size_t>(size / 128, 1 << 15));
  if (stretch.isWholeUnit())
    strings.expectIndexesOf(*unit);
  lineStrings.reset(0);
  winners.clear();
  ownDeclarations.clear();
  for (Buffer &part : parts)
    part.clear();
  for (List<uint32_t> *list : {&ownDieHoles, &sharedDieHoles, &sequenceHoles, &anyCopyHoles,
                               &ownCodeHoles, &stringIndexes, &indexedStrings})
    list->clear();
  openTables.clear();
  fixups.clear();
  references.clear();
  foreignDies.clear();
  resetPlaces(stretch.from, stretch.until);
  looseEnds = {};
  longLists.shrink_and_clear();
  recentAddresses.fill({0, noIndex});
  addressCount = 0;
  symbolUses.clear();
}

void UnitBuilder::rehearse(llvm::function_ref<void()> work) {
  PerPart<size_t> partSizes;
  for (auto [size, part] : llvm::zip(partSizes, parts))
    size = part.size();
  auto lists = std::tie(openTables, fixups, anyCopyHoles, ownCodeHoles, sequenceHoles, references,
                        foreignDies, symbolUses);
  auto sizes = std::apply([](auto &...list) { return std::array{list.size()...}; }, lists);
  isRehearsing = true;
  llvm::scope_exit takeBack([&, oldAddressCount = addressCount] {
    isRehearsing = false;
    for (auto [size, part] : llvm::zip(partSizes, parts))
      part.truncate(size);
    std::apply([size = sizes.begin()](auto &...list) mutable { (list.truncate(*size++), ...); },
               lists);
    if (std::exchange(addressCount, oldAddressCount) != oldAddressCount)
      recentAddresses.fill({0, noIndex});
  });
  work();
}

void UnitBuilder::offsetOfLineTable(Part part) {
  if (lineTableOwner)
    return hole(part, Fixup::LineTable, *lineTableOwner);
  if (!files)
    unit->rejectDie(unit->firstDie, "the line table cannot be read");
  offsetInto(part, Part::Line, 0);
}

void UnitBuilder::reference(Part part, DieForm form, InputOffset target) {
  static_assert(paddedUlebSize == 4);
  graph->checkTarget(target);
  if (form == DieForm::InSection && !unit->contains(target))
    return foreignReference(part, *graph, target);
  references.add({uint32_t(parts[part].size()), target, part, form});
  if (form == DieForm::InSection)
    offsetInto(part, Part::Info, 0);
  else
    parts[part].u32(0);
}

uint32_t UnitBuilder::addForeignDie(const UnitGraph &near, InputOffset target) {
  const UnitGraph *holder = near.siblingAt(target);
  assert(holder && "marking lists a target outside every unit as dangling");
  foreignDies.add({holder->number, target});
  return foreignDies.size() - 1;
}

void UnitBuilder::foreignReference(Part part, const UnitGraph &near, InputOffset target) {
  hole(part, Fixup::Foreign, addForeignDie(near, target));
}

// References to DIEs already placed wait for this too: in a tight loop, cache misses overlap.
void UnitBuilder::chooseCopies() {
  // Most references lead where one just before did.
  struct KnownTarget {
    InputOffset offset;
    Slot slot = noSlot;
    uint32_t foreignDie = noIndex;
  };
  std::array<KnownTarget, 1024> recentTargets;
  for (uint32_t position : anyCopyHoles) {
    uint8_t *hole = parts[Part::Info].at(position);
    auto target = load<InputOffset>(hole);
    auto &[known, slot, foreignDie] = recentTargets[target.value % recentTargets.size()];
    if (std::exchange(known, target) != target) {
      PieceRef piece = graph->pieceAt(target);
      slot = piece ? piece->slot : noSlot;
      foreignDie = noIndex;
    }
    if (slot != noSlot) {
      store(hole, slot);
      sharedDieHoles.add(position);
    } else if (unit->contains(target)) {
      if (stretch.isWholeUnit())
        store(hole, placed.get(target, *unit));
      else
        references.add({position, target, Part::Info, DieForm::InSection});
      ownDieHoles.add(position);
    } else {
      foreignDie = foreignDie == noIndex ? addForeignDie(*graph, target) : foreignDie;
      store(hole, foreignDie);
      fixups.add({position, Part::Info, Fixup::Foreign});
    }
  }
}

/// An export that is not written here is shared, and is found by its slot.
std::vector<PlacedDie> UnitBuilder::placeExports() const {
  std::vector<PlacedDie> places;
  for (InputOffset die : within(stretch, graph->exports, std::identity()))
    if (std::optional<UnitOffset> place = placed.find(die);
        place && (places.empty() || places.back().input != die))
      places.push_back({die, *place});
  return places;
}

UnitOffset UnitBuilder::placeOfEarlier(InputOffset die) const { return placed.get(die, *unit); }

uint32_t UnitBuilder::indexOfAddress(uint64_t linked) {
  auto &[known, index] = recentAddresses[linked % recentAddresses.size()];
  if (known != linked || index == noIndex) {
    address(Part::Addr, linked);
    known = linked;
    index = addressCount++;
  }
  return index;
}

uint32_t UnitBuilder::indexOfFunction(const CodeRange &function) {
  uint32_t index = indexOfAddress(function.linked().begin);
  uint32_t start = stretch.continuesUnit() ? 0 : firstTableEntry;
  symbolUses.add({Part::Addr, start + index * unit->encoding.addressSize, function.begin});
  return index;
}

void UnitBuilder::writeLooseIndex(Part part, uint32_t index) {
  unsigned size = paddedIndexSize(*unit);
  if (!llvm::isUIntN(7 * size, index))
    fail("the stretch has too many addresses");
  looseEnds.addressIndexes.add({uint32_t(parts[part].size()), part});
  llvm::encodeULEB128(index, parts[part].extend(size), size);
}

void UnitBuilder::beginTable(Part part) {
  Buffer &out = parts[part];
  openTables.add(part);
  out.beginLength();
  out.u16(5);
  out.u8(part == Part::StrOffsets ? 0 : unit->encoding.addressSize);
  out.u8(0);
  if (part == Part::Rnglists || part == Part::Loclists)
    out.u32(0); // DIEs name their lists by offset, so no array of offsets follows
}

void UnitBuilder::finish(OutputUnit &output, KeyTable &stringSlots, KeyTable &lineStringSlots) {
  if (indexesStrings) {
    beginTable(Part::StrOffsets);
    for (StringId id : indexedStrings)
      hole(Part::StrOffsets, Fixup::String, id);
  }
  for (Part part : openTables)
    parts[part].endLength(4);
  chooseCopies();
  for (auto [offset, slot, isInPlace] :
       within(stretch, graph->winningMethods, &WinningMethod::offset))
    if (isInPlace)
      winners.push_back({slot, placed.get(offset, *unit)});
  output.exports = placeExports();
  if (stretch.isWholeUnit()) {
    for (const PendingReference &reference : references)
      reference.fill(parts, placed.get(reference.target, *unit).value, *unit);
  } else {
    looseEnds.places = std::exchange(placed, {});
    looseEnds.references = references.handOver();
    output.looseEnds = std::make_unique<LooseEnds>(std::move(looseEnds));
  }

  for (auto [to, from] : llvm::zip(output.parts, parts))
    to = from.handOver();
  output.fixups = fixups.handOver();
  output.ownDieHoles = ownDieHoles.handOver();
  output.sharedDieHoles = sharedDieHoles.handOver();
  output.strings = strings.finish(stringSlots);
  output.lineStrings = lineStrings.finish(lineStringSlots);
  output.foreignDies = foreignDies.handOver();
  output.winners = winners;
  output.ownDeclarations = std::exchange(ownDeclarations, {});
  output.ownCodeHoles = ownCodeHoles.handOver();
  output.symbolUses = symbolUses.handOver();
}

} // namespace dsymkit
