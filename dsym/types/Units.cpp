#include "types/Units.h"

namespace dsymkit {

void forEachUnit(const Workers &workers, const LinkGraph &link,
                 llvm::function_ref<void(UnitGraph &)> work) {
  workers.forEach(link.units.size(), [&](size_t unit) { work(*link.units[unit]); });
}

void forEachUnitReleasing(const Workers &workers, std::span<UnitGraph *const> units,
                          llvm::function_ref<void(UnitGraph &)> work) {
  std::vector<const Source *> sources;
  for (const UnitGraph *unit : units)
    sources.push_back(unit->source);
  SourceReleaser releaser(sources);
  workers.forEach(units.size(), [&](size_t i) {
    work(*units[i]);
    releaser.finished(i);
  });
}

SourceReleaser::SourceReleaser(std::span<const Source *const> sourceOfEach) {
  for (const Source *source : sourceOfEach) {
    if (bySource.empty() || bySource.back().source != source)
      bySource.emplace_back().source = source;
    ++byUnit.emplace_back(&bySource.back())->units;
  }
  constexpr size_t bytesPerRelease = 2 << 20, mostReleases = 16;
  for (Progress &each : bySource) {
    size_t releases = each.source->info->sections().size() / bytesPerRelease;
    each.unitsPerRelease =
        llvm::divideCeil(each.units, std::clamp<size_t>(releases, 1, mostReleases));
  }
}

bool SourceReleaser::finished(size_t number) {
  Progress &progress = *byUnit[number];
  size_t left = progress.units - ++progress.done;
  if (left % progress.unitsPerRelease == 0)
    progress.source->release();
  return left == 0;
}

} // namespace dsymkit
