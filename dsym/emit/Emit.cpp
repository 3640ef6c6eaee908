#include "emit/Emit.h"

#include "emit/UnitWriter.h"
#include "index/Tables.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

std::vector<OutputUnit> listUnits(LinkObjects &objects) {
  std::vector<OutputUnit> units;
  for (LinkObject &object : objects) {
    const std::vector<Piece> &pieces = object.graph.pieces;
    for (PieceIndex root = 0; root < pieces.size(); root = pieces[root].end) {
      if (pieces[root].fate == Fate::Dropped)
        continue;
      const DebugInfo &info = *object.input.info;
      OutputUnit &unit = units.emplace_back();
      unit.object = &object;
      unit.input = &info.unitAt(pieces[root].offset, info.units().front());
      unit.root = root;
    }
  }
  return units;
}

bool isDwarf5(const OutputUnit &unit) { return unit.input->encoding.version >= 5; }

bool noteFailures(std::span<const OutputUnit> units, DamagedObjects &damaged) {
  size_t known = damaged.size();
  for (const OutputUnit &unit : units)
    if (unit.failure)
      damaged.try_emplace(unit.object->input.name(), *unit.failure);
  return damaged.size() > known;
}

} // namespace

std::unique_ptr<EmittedUnits> emitUnits(const Workers &workers, LinkObjects &objects,
                                        const InputOptions &options,
                                        std::optional<Accelerator> accelerator,
                                        DamagedObjects &damaged, Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Emit units");
  auto emitted = std::make_unique<EmittedUnits>();
  std::vector<OutputUnit> &units = emitted->units = listUnits(objects);
  emitted->accelerator = accelerator.value_or(defaultAccelerator(llvm::any_of(units, isDwarf5)));
  SharedAbbreviations abbreviations(workers, units, options);
  EmitContext context{options, emitted->accelerator, abbreviations, emitted->stringSlots,
                      emitted->lineStringSlots};

  InputReleaser releaser(units);
  std::atomic<size_t> done = 0;
  auto weight = [&](size_t i) {
    const LinkObject &object = *units[i].object;
    return object.code[object.input.info->numberOf(*units[i].input)].all().size();
  };
  workers.forEachByWeight<UnitWriter>(units.size(), weight, [&](size_t i, UnitWriter &writer) {
    try {
      writer.write(units[i], context, i == 0 || units[i - 1].object != units[i].object);
    } catch (const Error &error) {
      units[i].failure = error.what();
    }
    releaser.finished(i);
    diagnostics.progress("linking units", ++done, units.size());
  });
  emitted->stringSlots.forgetKeys();
  if (noteFailures(units, damaged))
    return nullptr;
  abbreviations.writeTables(units);
  for (OutputUnit &unit : units)
    llvm::append_range(unit.object->input.warnings, unit.warnings);
  return emitted;
}

InputReleaser::InputReleaser(std::span<const OutputUnit> units)
    : units(units), firstOfObject(units.size()), remaining(units.size()) {
  for (size_t i = 0; i < units.size(); ++i) {
    firstOfObject[i] = i > 0 && units[i - 1].object == units[i].object ? firstOfObject[i - 1] : i;
    ++remaining[firstOfObject[i]];
  }
}

void InputReleaser::finished(size_t unit) {
  if (--remaining[firstOfObject[unit]] == 0) {
    units[unit].object->input.release();
    units[unit].object->graph = {};
  }
}

} // namespace dsymkit
