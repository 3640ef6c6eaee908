#include "core/ColdBlocks.h"
#include "RandomGraph.h"

#include <gtest/gtest.h>

namespace dsymkit::plugin {
namespace {

using enum Reason;
using Reasons = std::vector<Reason>;

/// `if (...) { block 1 } block 2`
FlowGraph triangle(uint32_t taken, uint32_t skipped) {
  FlowGraph graph(3);
  graph[0].successors = {{1, taken}, {2, skipped}};
  graph[1].successors = {{2, 1}};
  graph[2].returns = true;
  return graph;
}

Reason middleWithProfile(Evidence evidence, uint64_t count, uint64_t entryCount, uint32_t weight) {
  FlowGraph graph = triangle(weight, 2000);
  for (Block &block : graph)
    block.count = block.frequency = entryCount;
  graph[1].count = count;
  graph[1].frequency = count + 1;
  return findColdBlocks(graph, evidence, {})[1];
}

/// Whether the entry reaches a return through `allowed` blocks.
bool reachesReturn(const FlowGraph &graph, llvm::function_ref<bool(unsigned)> allowed) {
  std::vector<unsigned> reached = {0};
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Edge edge : graph[reached[next]].successors) {
      if (allowed(edge.target) && !llvm::is_contained(reached, edge.target))
        reached.push_back(edge.target);
    }
  }
  return llvm::any_of(reached, [&](unsigned block) { return graph[block].returns; });
}

TEST(ColdBlocks, ABranchIsUnlikelyFromTheRatioOn) {
  EXPECT_EQ(findColdBlocks(triangle(1, 100), Evidence::Static, {}),
            (Reasons{None, UnlikelyBranch, None}));
  EXPECT_EQ(findColdBlocks(triangle(1, 99), Evidence::Static, {}), Reasons(3, None));
}

TEST(ColdBlocks, WhatLeadsOnlyToAThrowIsCold) {
  FlowGraph graph(4);
  graph[0].successors = {{1, 1}, {3, 1}};
  graph[1].successors = {{2, 1}};
  graph[2].call = Throw;
  graph[3].returns = true;
  EXPECT_EQ(findColdBlocks(graph, Evidence::Static, {}), (Reasons{None, Throw, Throw, None}));
}

TEST(ColdBlocks, AColdCallOnEveryPathIsNoEvidence) {
  FlowGraph graph = triangle(1, 1);
  graph[2].call = ColdCall;
  EXPECT_EQ(findColdBlocks(graph, Evidence::Static, {}), Reasons(3, None));
}

TEST(ColdBlocks, AHighCountOverrulesAHint) {
  EXPECT_EQ(middleWithProfile(Evidence::Samples, 2, 100000, 1), None);
  EXPECT_EQ(middleWithProfile(Evidence::ExactCounts, 2, 100000, 1), None);
}

TEST(ColdBlocks, ALowCountNeedsSupport) {
  EXPECT_EQ(middleWithProfile(Evidence::Samples, 0, 5, 2000), None);
  EXPECT_EQ(middleWithProfile(Evidence::Samples, 0, 5000, 2000), Profile);
  EXPECT_EQ(middleWithProfile(Evidence::Samples, 0, 5, 1), Profile);
  EXPECT_EQ(middleWithProfile(Evidence::ExactCounts, 0, 5, 2000), Profile);
  EXPECT_EQ(middleWithProfile(Evidence::ExactCounts, 1, 5, 2000), None);
}

TEST(ColdBlocks, ARareExactCountNeedsNoSupport) {
  FlowGraph graph = triangle(1, 1);
  for (Block &block : graph)
    block.count = block.frequency = 20;
  graph[1].count = graph[1].frequency = 10;
  EXPECT_EQ(findColdBlocks(graph, Evidence::ExactCounts, {}, 10), (Reasons{None, Profile, None}));
  EXPECT_EQ(findColdBlocks(graph, Evidence::ExactCounts, {}, 9), Reasons(3, None));
  EXPECT_EQ(findColdBlocks(graph, Evidence::Samples, {}, 10), Reasons(3, None));
}

TEST(ColdBlocksProperty, AFunctionThatCanReturnKeepsAHotWayToDoSo) {
  for (unsigned seed = 0; seed < seedsPerProperty; ++seed) {
    Dice dice(seed);
    const FlowGraph graph = randomGraph(dice);
    const Reasons reasons = findColdBlocks(graph, Evidence::Static, {});
    ASSERT_EQ(reasons[0], None) << "seed " << seed;
    ASSERT_EQ(reachesReturn(graph, [&](unsigned block) { return reasons[block] == None; }),
              reachesReturn(graph, [](unsigned) { return true; }))
        << "seed " << seed;
  }
}

TEST(ColdBlocksProperty, OnlyExceptionsLeadToExceptionCode) {
  for (unsigned seed = 0; seed < seedsPerProperty; ++seed) {
    Dice dice(seed);
    const FlowGraph graph = randomGraph(dice);
    const Reasons reasons = findColdBlocks(graph, Evidence::Static, {});
    for (auto [block, reason] : llvm::zip_equal(graph, reasons)) {
      ASSERT_TRUE(!block.isLandingPad || reason == Exception) << "seed " << seed;
      for (Edge edge : block.successors)
        ASSERT_TRUE(reasons[edge.target] != Exception || reason == Exception) << "seed " << seed;
    }
  }
}

} // namespace
} // namespace dsymkit::plugin
