#include "link/Layout.h"

namespace dsymkit {
namespace {

std::vector<StringList> takeLists(std::span<Shard> shards, StringList Shard::*list) {
  std::vector<StringList> lists;
  for (Shard &shard : shards)
    lists.push_back(std::move(shard.*list));
  return lists;
}

void renumberAddress(uint8_t *field, const Shard &shard) {
  unsigned size = paddedIndexSize(shard.input());
  uint64_t index = shard.firstAddressIndex + llvm::decodeULEB128(field);
  if (!llvm::isUIntN(7 * size, index))
    fail("a unit of " + shard.graph->source->name() + " has too many addresses");
  llvm::encodeULEB128(index, field, size);
}

} // namespace

DwarfLayout::DwarfLayout(const Workers &workers, EmittedDwarf &emitted, const LinkGraph &link,
                         uint64_t firstString)
    : shards(emitted.shards), macroTables(emitted.macroTables.tables), starts(shards.size()),
      stringPool(workers, takeLists(emitted.shards, &Shard::strings), emitted.stringSlots,
                 firstString),
      lineStringPool(workers, takeLists(emitted.shards, &Shard::lineStrings),
                     emitted.lineStringSlots, 0),
      shardsOfUnit(link.units.size()) {
  for (auto [shard, start] : llvm::zip(shards, starts)) {
    start = sizes;
    for (auto [size, contribution] : llvm::zip(sizes, shard.contributions))
      size += contribution.size();
    if (shard.kind == Shard::Unit) {
      std::span<const Shard> &ofUnit = shardsOfUnit[shard.outputUnit];
      ofUnit = {shard.opensUnit() ? &shard : ofUnit.data(), &shard + 1};
    }
  }

  leaderOffsets.assign(link.slotLimit, 0);
  workers.forEach(shards.size(), [&](size_t shard) {
    for (auto [slot, offset] : shards[shard].leaders) {
      assert(leaderOffsets[slot] == 0 && "a slot has one host");
      leaderOffsets[slot] = starts[shard][SectionId::Info] + offset.value;
    }
  });
}

DwarfLayout::DiePlace DwarfLayout::placeOf(ForeignDie die) const {
  std::span<const Shard> ofUnit = shardsOfUnit[die.unitNumber];
  assert(!ofUnit.empty() && "the unit of a DIE that is referred to is written");
  const Shard &shard =
      *llvm::partition_point(ofUnit, [&](const Shard &other) { return other.until <= die.offset; });
  std::optional<UnitOffset> place = shard.places.find(die.offset);
  if (!place)
    withContext(shard.graph->source->name(), [&] {
      shard.input().rejectDie(die.offset, "a reference leads to a DIE that cannot be kept");
    });
  return {uint32_t(starts[numberOf(shard)][SectionId::Info] + place->value),
          shard.offsetInUnit + place->value};
}

void DwarfLayout::relocate(Shard &shard) const {
  std::vector<DiePlace> foreignPlaces;
  foreignPlaces.reserve(shard.foreignDies.size());
  for (ForeignDie die : shard.foreignDies)
    foreignPlaces.push_back(placeOf(die));

  PerSection<uint32_t> ownStarts;
  llvm::copy(starts[numberOf(shard)], ownStarts.begin());
  // Nearly all relocations look a number up in one of these. Their kinds alternate at random, and
  // without a branch between them their cache misses overlap.
  const std::array<const uint32_t *, Relocation::LineString + 1> tables = {
      ownStarts.data(), leaderOffsets.begin(), stringPool.offsetsBySlot().data(),
      lineStringPool.offsetsBySlot().data()};

  for (const Relocation &relocation : shard.relocations) {
    uint8_t *field = shard.contributions[relocation.section].at(relocation.position);
    auto held = [&] { return load<uint32_t>(field); };
    if (relocation.kind < tables.size()) [[likely]] {
      bool isOffset = relocation.kind == Relocation::Contribution;
      uint32_t index = isOffset ? uint32_t(relocation.target) : held();
      uint32_t value = tables[relocation.kind][index];
      assert((value != 0 || relocation.kind != Relocation::Type) &&
             "a slot that is referred to has a host");
      store(field, value + held() * isOffset);
      continue;
    }
    switch (relocation.kind) {
    case Relocation::LineTable:
      store<uint32_t>(field, starts[shard.lineTable][SectionId::Line] + held());
      break;
    case Relocation::MacroTable: {
      const MacroTables::Table &table = macroTables[held()];
      store<uint32_t>(field, starts[table.owner][table.section()] + table.start);
      break;
    }
    case Relocation::ForeignDie: {
      auto [inSection, inUnit] = foreignPlaces[held()];
      storeDieOffset(field, relocation.form,
                     relocation.form == DieForm::InSection ? inSection : inUnit);
      break;
    }
    case Relocation::AddressIndex:
      renumberAddress(field, shard);
      break;
    default:
      assert(relocation.kind == Relocation::Abbreviation && "a shard's task resolves the others");
      if (!shard.finalCodes.empty())
        llvm::encodeULEB128(shard.finalCodes[llvm::decodeULEB128(field) - shard.firstOwnCode],
                            field);
    }
  }
}

std::vector<DwarfLayout::SectionSize> DwarfLayout::sections() const {
  std::vector<SectionSize> all;
  for (auto [name, size] : llvm::zip(sectionNames, sizes))
    all.push_back({name, size});
  all.insert(all.end(),
             {{".debug_str", stringPool.end()}, {".debug_line_str", lineStringPool.end()}});
  return all;
}

void DwarfLayout::write(std::span<Shard> batch, Buffer &scratch, Sink sink) const {
  for (Shard &shard : batch) {
    relocate(shard);
    shard.relocations = {};
  }
  for (size_t section = 0; section < sectionCount; ++section)
    for (Shard &shard : batch)
      sink(section, startOf(numberOf(shard), SectionId(section)),
           std::exchange(shard.contributions[SectionId(section)], {}).bytes());
  for (size_t section : {stringSection, lineStringSection})
    for (const Shard &shard : batch)
      (section == stringSection ? stringPool : lineStringPool)
          .write(numberOf(shard), scratch, std::bind_front(sink, section));
}

} // namespace dsymkit
