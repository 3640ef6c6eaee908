#include "link/Layout.h"

#include "emit/SharedAbbreviations.h"
#include "support/Partition.h"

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

// The Apple tables end a list with string offset 0, so .debug_str begins with an unused byte.
DwarfLayout::DwarfLayout(const Workers &workers, const EmittedUnits &emitted, size_t slotLimit)
    : units(emitted.units), starts(units.size()),
      stringPool(workers, listsOf(units, &OutputUnit::strings), emitted.stringSlots, 1),
      lineStringPool(workers, listsOf(units, &OutputUnit::lineStrings), emitted.lineStringSlots,
                     0) {
  for (auto [unit, start] : llvm::zip(units, starts)) {
    start = sizes;
    for (auto [size, part] : llvm::zip(sizes, unit.parts))
      size += part.size();
  }
  forEachRun(
      units, [](const OutputUnit &unit) { return unit.object; },
      [&](std::span<const OutputUnit> run) { siblings.insert(siblings.end(), run.size(), run); });
  winnerOffsets.resize_for_overwrite(slotLimit);
  workers.forEach(units.size(), [&](size_t unit) {
    for (auto [slot, offset] : units[unit].winners)
      winnerOffsets[slot] = starts[unit][Part::Info] + offset.value;
  });
}

uint32_t DwarfLayout::findForeignDie(size_t near, InputOffset target) const {
  auto unit = llvm::partition_point(
      siblings[near], [&](const OutputUnit &other) { return other.input->end <= target; });
  if (unit != siblings[near].end())
    if (std::optional<UnitOffset> place = unit->dies.find(target))
      return starts[&*unit - units.data()][Part::Info] + place->value;
  fail(units[near].object->input.name() + ": the DIE at " + hex(target.value) +
       " is needed by another unit, but cannot be kept");
}

void DwarfLayout::fillHoles(size_t number, OutputUnit &unit) const {
  renumberAbbreviations(unit);
  auto resolve = [&](const Fixup &fixup, uint32_t held) -> uint32_t {
    switch (fixup.kind) {
    case Fixup::InPart:
      return starts[number][fixup.target] + held;
    case Fixup::String:
      return stringPool.offset(number, held).value;
    case Fixup::LineString:
      return lineStringPool.offset(number, held).value;
    default:
      return findForeignDie(number, InputOffset(held));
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
  fillInInfo(unit.sharedDieHoles, [&](Slot slot) { return winnerOffsets[slot]; });
}

} // namespace dsymkit
