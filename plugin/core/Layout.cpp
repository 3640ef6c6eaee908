#include "core/Layout.h"

#include "core/ColdBlocks.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

auto landingPadsOf(const FlowGraph &graph) {
  return make_filter_range(seq(graph.size()),
                           [&](size_t block) { return graph[block].isLandingPad; });
}

/// Keeps the pinned blocks with the entry, and the landing pads too if one of them must stay.
void keepInEntryPart(const FlowGraph &graph, const std::vector<bool> &pinned, bool padsStay,
                     Layout &layout) {
  padsStay |= any_of(landingPadsOf(graph), [&](size_t pad) { return pinned[pad]; });
  for (auto [block, placement] : enumerate(layout)) {
    if (pinned[block] || (padsStay && graph[block].isLandingPad))
      placement.part = {};
    else if (padsStay && placement.part.kind == PartId::Exception)
      placement.part = {PartId::Cold};
  }
}

} // namespace

Layout layOutColdBlocks(const FlowGraph &graph, const std::vector<bool> &pinned,
                        ArrayRef<Reason> reasons) {
  Layout layout;
  for (auto [block, reason] : enumerate(reasons)) {
    const PartId::Kind cold = reason == Reason::Exception ? PartId::Exception : PartId::Cold;
    layout.push_back({{reason == Reason::None ? PartId::Entry : cold}, block, reason});
  }
  const bool padsStay =
      any_of(landingPadsOf(graph), [&](size_t pad) { return reasons[pad] != Reason::Exception; });
  keepInEntryPart(graph, pinned, padsStay, layout);
  return layout;
}

Layout layOutClusters(const FlowGraph &graph, const std::vector<bool> &pinned,
                      const Clusters &clusters) {
  // Listed blocks take the positions from 1 up, so unlisted ones start after the last of those.
  const std::vector<bool> exceptionOnly = findExceptionOnlyBlocks(graph);
  Layout layout;
  for (size_t block = 0; block < graph.size(); ++block) {
    const PartId::Kind kind = exceptionOnly[block] ? PartId::Exception : PartId::Cold;
    layout.push_back({{kind}, graph.size() + 1 + block, Reason::Unlisted});
  }
  size_t position = 0;
  for (auto [number, cluster] : enumerate(clusters)) {
    const PartId part = is_contained(cluster, 0U)
                            ? PartId()
                            : PartId{PartId::Numbered, static_cast<unsigned>(number)};
    for (unsigned block : cluster)
      layout[block] = {part, ++position, Reason::Listed};
  }
  layout[0] = {};

  if (!all_equal(map_range(landingPadsOf(graph), [&](size_t pad) { return layout[pad].part; }))) {
    for (size_t pad : landingPadsOf(graph))
      layout[pad] = {{PartId::Exception}, layout[pad].position, Reason::Exception};
  }
  keepInEntryPart(graph, pinned, /*padsStay=*/false, layout);
  return layout;
}

} // namespace dsymkit::plugin
