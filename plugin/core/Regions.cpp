// In reverse post-order a block comes after its predecessors, except along the back edges of loops.
// So a block joins the region that holds all its earlier predecessors, or else starts one. That
// guess is wrong where a back edge comes from outside, or where a call is parted from its landing
// pad. We note each such block and go round again, a bounded number of times.

#include "core/Regions.h"

#include "llvm/ADT/STLExtras.h"

#include <climits>

using namespace llvm;

namespace dsymkit::plugin {
namespace {

constexpr unsigned noRegion = UINT_MAX;
constexpr unsigned hopefulRounds = 6;

using Adjacency = std::vector<SmallVector<unsigned, 2>>;

std::vector<unsigned> reversePostOrder(const Adjacency &successors) {
  std::vector<unsigned> order;
  std::vector<bool> seen(successors.size());
  std::vector<std::pair<unsigned, size_t>> path = {{0, 0}}; // A block, and its next edge.
  seen[0] = true;
  while (!path.empty()) {
    auto &[block, nextEdge] = path.back();
    if (nextEdge == successors[block].size()) {
      order.push_back(block);
      path.pop_back();
    } else if (const unsigned next = successors[block][nextEdge++]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

class RegionFinder {
public:
  RegionFinder(const FlowGraph &graph, std::vector<bool> movable)
      : graph(graph), movable(std::move(movable)), mustStart(graph.size()),
        predecessors(graph.size()) {
    Adjacency successors(graph.size());
    for (auto [index, block] : enumerate(graph)) {
      for (Edge edge : block.successors)
        successors[index].push_back(edge.target);
      if (block.unwindsTo)
        successors[index].push_back(*block.unwindsTo);
      for (unsigned successor : successors[index])
        predecessors[successor].push_back(index);
    }
    order = reversePostOrder(successors);
  }

  std::vector<Region> find() {
    for (unsigned round = 0; round < hopefulRounds; ++round) {
      assign(/*hopeful=*/true);
      if (!noteWrongGuesses())
        return regions;
    }
    for (auto [index, block] : enumerate(graph)) {
      if (block.isLandingPad || block.unwindsTo)
        movable[index] = false;
    }
    assign(/*hopeful=*/false);
    return regions;
  }

private:
  /// Unless `hopeful`, the target of each back edge starts a region.
  void assign(bool hopeful) {
    regions.clear();
    regionOf.assign(graph.size(), noRegion);
    std::vector<bool> counts(graph.size(), !hopeful);
    for (unsigned block : order) {
      if (movable[block]) {
        auto known = make_filter_range(predecessors[block],
                                       [&](unsigned each) -> bool { return counts[each]; });
        auto sources = map_range(known, [&](unsigned each) { return regionOf[each]; });
        const bool joins = !mustStart[block] && all_equal(sources) && *sources.begin() != noRegion;
        if (joins || !graph[block].isLandingPad) {
          regionOf[block] = joins ? *sources.begin() : regions.size();
          (joins ? regions[regionOf[block]] : regions.emplace_back()).push_back(block);
        }
      }
      counts[block] = true;
    }
  }

  bool noteWrongGuesses() {
    bool found = false;
    for (const Region &region : regions) {
      for (unsigned block : region) {
        auto isOutside = [&](unsigned other) { return regionOf[other] != regionOf[block]; };
        if (block != region.front() && any_of(predecessors[block], isOutside))
          found = mustStart[block] = true;
        if (graph[block].unwindsTo && isOutside(*graph[block].unwindsTo)) {
          movable[block] = false;
          found = true;
        }
      }
    }
    return found;
  }

  const FlowGraph &graph;
  std::vector<bool> movable;
  std::vector<bool> mustStart;
  Adjacency predecessors;
  std::vector<unsigned> order;
  std::vector<Region> regions;
  std::vector<unsigned> regionOf;
};

} // namespace

std::vector<Region> findRegions(const FlowGraph &graph, std::vector<bool> movable) {
  return RegionFinder(graph, std::move(movable)).find();
}

} // namespace dsymkit::plugin
