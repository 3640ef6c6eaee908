#include "core/Layout.h"
#include "RandomGraph.h"
#include "core/ColdBlocks.h"

#include <gtest/gtest.h>

#include <set>

namespace dsymkit::plugin {
namespace {

std::vector<bool> randomPins(Dice &dice, size_t blocks) {
  std::vector<bool> pinned;
  while (pinned.size() < blocks)
    pinned.push_back(dice.oneIn(12));
  return pinned;
}

void expectValid(const FlowGraph &graph, const std::vector<bool> &pinned, const Layout &layout) {
  ASSERT_EQ(layout.size(), graph.size());
  std::set<PartId> partsWithPads;
  std::set<size_t> positions;
  for (auto [block, placement] : llvm::enumerate(layout)) {
    EXPECT_TRUE(placement.part == PartId() || (block != 0 && !pinned[block]));
    EXPECT_TRUE(positions.insert(placement.position).second);
    if (graph[block].isLandingPad)
      partsWithPads.insert(placement.part);
  }
  EXPECT_EQ(layout[0].position, *positions.begin());
  EXPECT_LE(partsWithPads.size(), 1U);
}

TEST(LayoutProperty, ColdBlocksGiveAValidLayout) {
  for (unsigned seed = 0; seed < seedsPerProperty && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    FlowGraph graph = randomGraph(dice);
    for (Block &block : graph)
      block.count = block.frequency = dice.oneIn(4) ? 1000 : 0;
    const Evidence evidence = dice.oneIn(2) ? Evidence::Static : Evidence::ExactCounts;
    const std::vector<bool> pinned = randomPins(dice, graph.size());
    expectValid(graph, pinned,
                layOutColdBlocks(graph, pinned, findColdBlocks(graph, evidence, {})));
  }
}

TEST(LayoutProperty, AnyClustersGiveAValidLayout) {
  for (unsigned seed = 0; seed < seedsPerProperty && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const FlowGraph graph = randomGraph(dice);
    Clusters clusters(1 + dice.below(4));
    for (unsigned block = 0; block < graph.size(); ++block) {
      auto &cluster = clusters[dice.below(clusters.size())];
      if (!dice.oneIn(4))
        cluster.insert(cluster.begin() + dice.below(cluster.size() + 1), block);
    }
    const std::vector<bool> pinned = randomPins(dice, graph.size());
    expectValid(graph, pinned, layOutClusters(graph, pinned, clusters));
  }
}

} // namespace
} // namespace dsymkit::plugin
