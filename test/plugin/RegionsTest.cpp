#include "core/Regions.h"
#include "RandomGraph.h"

#include <gtest/gtest.h>

#include <map>

namespace dsymkit::plugin {
namespace {

TEST(Regions, ALoopMovesWhole) {
  FlowGraph graph(5);
  graph[0].successors = {{1, 1}, {4, 1}};
  graph[1].successors = {{2, 1}};
  graph[2].successors = {{3, 1}};
  graph[3].successors = {{2, 1}, {4, 1}};
  EXPECT_EQ(findRegions(graph, {false, true, true, true, false}), (std::vector<Region>{{1, 2, 3}}));
}

TEST(Regions, ACallStaysIfItsLandingPadIsShared) {
  FlowGraph graph(4);
  graph[0].successors = {{1, 1}};
  graph[1].successors = {{2, 1}};
  graph[2].unwindsTo = 3;
  graph[3].isLandingPad = true;
  EXPECT_EQ(findRegions(graph, {false, true, true, true}), (std::vector<Region>{{1, 2, 3}}));
  graph[0].unwindsTo = 3;
  EXPECT_EQ(findRegions(graph, {false, true, true, true}), (std::vector<Region>{{1}}));
}

TEST(RegionsProperty, EachHasOneEntryAndItsOwnLandingPads) {
  for (unsigned seed = 0; seed < seedsPerProperty; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const FlowGraph graph = randomGraph(dice);
    std::vector<bool> movable = {false};
    while (movable.size() < graph.size())
      movable.push_back(!dice.oneIn(6));

    std::map<unsigned, unsigned> headOf; // 0, the entry, stands for "in no region".
    for (const Region &region : findRegions(graph, movable)) {
      ASSERT_FALSE(graph[region.front()].isLandingPad);
      for (unsigned block : region)
        ASSERT_TRUE(movable[block] && headOf.emplace(block, region.front()).second);
    }
    for (unsigned block = 0; block < graph.size(); ++block) {
      for (Edge edge : graph[block].successors) {
        const unsigned head = headOf[edge.target];
        ASSERT_TRUE(head == 0 || head == edge.target || head == headOf[block]);
      }
      if (graph[block].unwindsTo)
        ASSERT_EQ(headOf[block], headOf[*graph[block].unwindsTo]);
      else if (!graph[block].isLandingPad)
        ASSERT_EQ(headOf[block] != 0, movable[block]);
    }
  }
}

} // namespace
} // namespace dsymkit::plugin
