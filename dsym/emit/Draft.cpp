#include "emit/Draft.h"

namespace dsymkit {

void Draft::reset(const OutputUnit &output) {
  object = output.object;
  unit = output.input;
  code = &object->code[object->input.info->numberOf(*unit)];
  baseAddress = 0;
  // About one new string in 128 bytes spares the table most of its growth.
  strings.reset(unit->encoding.version < 5 ? std::min<size_t>(unit->size() / 128, 1 << 15) : 0);
  strings.expectIndexesOf(*unit);
  lineStrings.reset(0);
  winners.clear();
  ownDeclarations.clear();
  ownCodeHoles.clear();
  for (Buffer &part : parts)
    part.clear();
  openTables.clear();
  fixups.clear();
  ownDieHoles.clear();
  sharedDieHoles.clear();
  references.clear();
  placed.reset(unit->begin, unit->end);
  recentAddresses.fill({0, noIndex});
  addressCount = 0;
  symbolUses.clear();
  warnings.clear();
}

static_assert(Draft::paddedUlebSize == 4);

void Draft::reference(Part part, DieForm form, InputOffset target) {
  if (form == DieForm::InSection && !unit->contains(target))
    return hole(part, Fixup::ForeignDie, target.value);
  references.add({uint32_t(parts[part].size()), target, part, form});
  if (form == DieForm::InSection)
    offsetInto(part, Part::Info, 0);
  else
    parts[part].sized(0, form == DieForm::InUnit2 ? 2 : 4);
}

[[gnu::always_inline]] inline UnitOffset Draft::placeOf(InputOffset target) const {
  if (std::optional<UnitOffset> place = placed.find(target))
    return *place;
  unit->rejectDie(target, "a reference leads to a DIE that cannot be kept");
}

// References to DIEs already placed wait for this too: in a tight loop, cache misses overlap.
void Draft::fillReferences() {
  for (uint32_t position : ownDieHoles) {
    uint8_t *at = parts[Part::Info].at(position);
    store(at, placeOf(load<InputOffset>(at)));
  }
  for (auto [position, target, part, form] : references) {
    uint32_t offset = placeOf(target).value;
    uint8_t *at = parts[part].at(position);
    if (form == DieForm::InUnit4 || form == DieForm::InSection)
      store(at, offset);
    else if (form == DieForm::InUnit2 && llvm::isUInt<16>(offset))
      store<uint16_t>(at, offset);
    else if (form == DieForm::InUnitUleb && llvm::isUInt<7 * paddedUlebSize>(offset))
      llvm::encodeULEB128(offset, at, paddedUlebSize);
    else
      unit->rejectDie(target, "the DIE moved beyond the reach of an expression that names it");
  }
}

void Draft::placeWinnersInRuns() {
  const std::vector<KeyedMethod> &all = object->graph.winnersInRuns;
  auto method = llvm::partition_point(all, [&](const auto &m) { return m.offset < unit->begin; });
  for (; method != all.end() && method->offset < unit->end; ++method)
    winners.push_back({method->slot, placeOf(method->offset)});
}

uint32_t Draft::indexOfAddress(uint64_t linked) {
  auto &[known, index] = recentAddresses[linked % recentAddresses.size()];
  if (known != linked || index == noIndex) {
    address(Part::Addr, linked);
    known = linked;
    index = addressCount++;
  }
  return index;
}

uint32_t Draft::indexOfFunction(const CodeRange &function) {
  uint32_t index = indexOfAddress(function.linked().begin);
  SymbolUse use{Part::Addr, firstTableEntry + index * unit->encoding.addressSize, function.begin};
  symbolUses.push_back(use);
  return index;
}

void Draft::beginTable(Part part) {
  Buffer &out = parts[part];
  openTables.push_back(part);
  out.beginLength();
  out.u16(5);
  out.u8(part == Part::StrOffsets ? 0 : unit->encoding.addressSize);
  out.u8(0);
  if (part == Part::Rnglists || part == Part::Loclists)
    out.u32(0); // DIEs name their lists by offset, so no array of offsets follows
}

void Draft::finish(OutputUnit &output, KeyTable &stringSlots, KeyTable &lineStringSlots) {
  if (unit->encoding.version >= 5) {
    beginTable(Part::StrOffsets);
    for (StringId id = 0; id < strings.size(); ++id)
      hole(Part::StrOffsets, Fixup::String, id);
  }
  for (Part part : openTables)
    parts[part].endLength(4);
  fillReferences();
  placeWinnersInRuns();

  for (auto [to, from] : llvm::zip(output.parts, parts))
    to = from.handOver();
  output.fixups = fixups.handOver();
  output.ownDieHoles = ownDieHoles.handOver();
  output.sharedDieHoles = sharedDieHoles.handOver();
  output.strings = strings.finish(stringSlots);
  output.lineStrings = lineStrings.finish(lineStringSlots);
  if (object->input.info->units().size() > 1)
    output.dies = placed.handOver();
  output.winners = winners;
  output.ownDeclarations = std::exchange(ownDeclarations, {});
  output.ownCodeHoles = ownCodeHoles.handOver();
  output.symbolUses = symbolUses;
  output.warnings = warnings;
}

} // namespace dsymkit
