#include "link/Link.h"

#include "link/Assemble.h"
#include "select/Conflicts.h"
#include "select/Elect.h"

namespace dsymkit {
namespace {

std::vector<Contribution> listContributions(std::span<const OutputUnit> units) {
  constexpr size_t lengthField = 4; // dsymutil leaves it out of an input unit's size
  std::vector<Contribution> contributions;
  for (auto [number, unit] : llvm::enumerate(units)) {
    if (number == 0 || units[number - 1].object != unit.object)
      contributions.push_back(
          {unit.object->input.name().str(),
           unit.input->sections->info.size() - lengthField * unit.object->code.size()});
    contributions.back().outputSize += unit.parts[Part::Info].size();
  }
  return contributions;
}

/// Nothing if an object turns out to be damaged after others have lost elections to it.
std::optional<LinkedSlice> linkWithout(DamagedObjects &damaged, const Workers &workers,
                                       const DebugMap &map, const EngineOptions &options,
                                       FileRegion out, Diagnostics &diagnostics) {
  InputObjects inputs(map, options.input);
  KeyTable slots;
  LinkObjects objects = analyzeObjects(
      workers, [&] { return inputs.nextBatch(); }, options.input, damaged, slots, diagnostics);
  separateConflicts(workers, objects, slots);
  electPieces(workers, objects, slots);

  auto emitted =
      emitUnits(workers, objects, options.input, options.accelerator, damaged, diagnostics);
  if (!emitted)
    return std::nullopt;
  inputs.reportWarnings(diagnostics);

  DwarfLayout layout(workers, *emitted, slots.slotLimit());
  LinkedSlice slice = assembleSlice(workers, {map, inputs, options}, *emitted, layout,
                                    buildIndex(workers, *emitted, layout), out, diagnostics);
  slice.contributions = listContributions(emitted->units);
  return slice;
}

} // namespace

LinkedSlice linkSlice(const Workers &workers, const DebugMap &map, const EngineOptions &options,
                      FileRegion out, Diagnostics &diagnostics) {
  for (DamagedObjects damaged;;)
    if (auto slice = linkWithout(damaged, workers, map, options, out, diagnostics))
      return std::move(*slice);
}

} // namespace dsymkit
