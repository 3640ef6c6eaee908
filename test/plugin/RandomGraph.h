#pragma once

#include "core/FlowGraph.h"

#include <random>

namespace dsymkit::plugin {

constexpr unsigned seedsPerProperty = 2000;

/// Dice for one seed of a property test.
class Dice {
public:
  explicit Dice(unsigned seed) : engine(seed) {}

  unsigned below(size_t limit) { return engine() % limit; }
  bool oneIn(unsigned odds) { return below(odds) == 0; }

private:
  std::mt19937 engine;
};

/// Has loops, irreducible ones too, and shared landing pads. Every block is reachable, and only
/// unwinding reaches a landing pad.
inline FlowGraph randomGraph(Dice &dice) {
  FlowGraph graph(2 + dice.below(30));
  auto addEdge = [&](unsigned source, unsigned target) {
    if (!graph[target].isLandingPad)
      graph[source].successors.push_back({target, dice.oneIn(4) ? 1U : 2000U});
    else if (!graph[source].unwindsTo)
      graph[source].unwindsTo = target;
  };
  for (unsigned block = 1; block < graph.size(); ++block) {
    const unsigned source = block - 1 - dice.below(std::min(block, 4U));
    graph[block].isLandingPad = !graph[source].unwindsTo && dice.oneIn(6);
    graph[block].call = dice.oneIn(10) ? Reason::ColdCall : Reason::None;
    addEdge(source, block);
  }
  for (unsigned extra = dice.below(graph.size()); extra > 0; --extra) {
    const unsigned source = dice.below(graph.size());
    addEdge(source, 1 + dice.below(graph.size() - 1));
  }
  for (Block &block : graph)
    block.returns = block.successors.empty() && !dice.oneIn(3);
  return graph;
}

} // namespace dsymkit::plugin
