#include "link/Layout.h"

#include "emit/SharedAbbreviations.h"

namespace dsymkit {
namespace {

std::vector<const StringList *> listsOf(std::span<const OutputUnit> units,
                                        StringList OutputUnit::*list) {
  std::vector<const StringList *> lists;
  for (const OutputUnit &unit : units)
    lists.push_back(&(unit.*list));
  return lists;
}

} // namespace

DwarfLayout::DwarfLayout(const Workers &workers, const EmittedUnits &emitted, size_t slotLimit,
                         uint64_t firstString)
    : units(emitted.units), macroTables(emitted.macroImports.tables), starts(units.size()),
      stringPool(workers, listsOf(units, &OutputUnit::strings), emitted.stringSlots, firstString),
      lineStringPool(workers, listsOf(units, &OutputUnit::lineStrings), emitted.lineStringSlots,
                     0) {
  for (auto [unit, start] : llvm::zip(units, starts)) {
    start = sizes;
    for (auto [size, part] : llvm::zip(sizes, unit.parts))
      size += part.size();
  }
  winnerOffsets.assign(slotLimit, 0);
  workers.forEach(units.size(), [&](size_t unit) {
    for (auto [slot, offset] : units[unit].winners) {
      assert(winnerOffsets[slot] == 0 && "a slot has one host");
      winnerOffsets[slot] = starts[unit][Part::Info] + offset.value;
    }
  });
}

uint32_t DwarfLayout::offsetOf(ForeignDie die) const {
  auto unit = llvm::partition_point(units, [&](const OutputUnit &other) {
    return std::pair(other.graph->number, other.stretch.until) <=
           std::pair(die.unitNumber, die.offset);
  });
  assert(unit != units.end() && unit->graph->number == die.unitNumber &&
         "an export's unit is written");
  auto placed = llvm::partition_point(
      unit->exports, [&](const PlacedDie &other) { return other.input < die.offset; });
  assert(placed != unit->exports.end() && placed->input == die.offset &&
         "a local export is written");
  return starts[unit - units.begin()][Part::Info] + placed->output.value;
}

void DwarfLayout::fillHoles(size_t number, OutputUnit &unit) const {
  renumberAbbreviations(unit);
  std::vector<uint32_t> foreignOffsets;
  foreignOffsets.reserve(unit.foreignDies.size());
  for (ForeignDie die : unit.foreignDies)
    foreignOffsets.push_back(offsetOf(die));
  auto resolve = [&](const Fixup &fixup, uint32_t held) -> uint32_t {
    switch (fixup.kind) {
    case Fixup::InPart:
      return starts[number][fixup.target] + held;
    case Fixup::LineTable:
      return starts[held][Part::Line];
    case Fixup::MacroTable:
      return starts[macroTables[held].owner][Part::Macro] + macroTables[held].start;
    case Fixup::String:
      return stringPool.offset(number, held).value;
    case Fixup::LineString:
      return lineStringPool.offset(number, held).value;
    default:
      return foreignOffsets[held];
    }
  };
  for (const Fixup &fixup : unit.fixups) {
    uint8_t *hole = unit.parts[fixup.part].at(fixup.position);
    store(hole, resolve(fixup, load<uint32_t>(hole)));
  }
  auto fillInInfo = [info = unit.parts[Part::Info].at(0)](const Holes &holes, auto valueFor) {
    for (uint32_t position : holes) {
      uint8_t *hole = info + position;
      store<uint32_t>(hole, valueFor(load<uint32_t>(hole)));
    }
  };
  fillInInfo(unit.ownDieHoles,
             [start = starts[number][Part::Info]](uint32_t offset) { return start + offset; });
  fillInInfo(unit.sharedDieHoles, [&](Slot slot) {
    assert(winnerOffsets[slot] != 0 && "every slot that is referred to has a host");
    return winnerOffsets[slot];
  });
}

} // namespace dsymkit
