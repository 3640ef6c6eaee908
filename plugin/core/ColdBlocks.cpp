// Without a profile, coldness is a property of edges. An edge is *suspect* if it is far less likely
// than its alternative, or if it commits the function to a cold call, a throw or an exit. The hot
// blocks are those that the entry reaches without a suspect edge.
//
// One correction is needed: the exit of `while (likely(x))` is suspect, yet every call takes it.
// So a suspect edge is excused when no way to a return crosses fewer of them.

#include "core/ColdBlocks.h"

#include <deque>

using namespace llvm;

namespace dsymkit::plugin {
namespace {

struct IncomingEdge {
  unsigned source;
  uint32_t weight;
};

/// Adds to `reached` all that `worklist` leads to along the edges that `follow` accepts.
void flood(const FlowGraph &graph, std::vector<unsigned> worklist, std::vector<bool> &reached,
           function_ref<bool(unsigned source, Edge)> follow) {
  for (unsigned block : worklist)
    reached[block] = true;
  while (!worklist.empty()) {
    const unsigned block = worklist.back();
    worklist.pop_back();
    for (Edge edge : graph[block].successors) {
      if (!reached[edge.target] && follow(block, edge)) {
        reached[edge.target] = true;
        worklist.push_back(edge.target);
      }
    }
  }
}

class StaticEvidence {
public:
  StaticEvidence(const FlowGraph &graph, unsigned unlikelyRatio)
      : graph(graph), unlikelyRatio(unlikelyRatio), incoming(graph.size()),
        heaviestEdge(graph.size()), fate(graph.size()), suspectsToReturn(graph.size(), noReturn) {
    for (auto [index, block] : enumerate(graph)) {
      for (Edge edge : block.successors) {
        incoming[edge.target].push_back({static_cast<unsigned>(index), edge.weight});
        heaviestEdge[index] = std::max(heaviestEdge[index], edge.weight);
      }
    }
    findFates();
    countSuspectsToReturn();
  }

  std::vector<Reason> coldBlocks() const {
    std::vector<bool> hot(graph.size());
    flood(graph, {0}, hot, [&](unsigned source, Edge edge) {
      return !isSuspect(source, edge) || suspectsToReturn[edge.target] < suspectsToReturn[source];
    });

    // Each cold block takes the reason of the first edge that leads to it.
    std::vector<Reason> reasons(graph.size());
    std::vector<bool> reached(graph.size());
    flood(graph, {0}, reached, [&](unsigned source, Edge edge) {
      if (!hot[edge.target]) {
        const Reason inherited = hot[source] ? Reason::UnlikelyBranch : reasons[source];
        reasons[edge.target] = fate[edge.target] != Reason::None ? fate[edge.target] : inherited;
      }
      return true;
    });
    return reasons;
  }

private:
  static constexpr unsigned noReturn = UINT_MAX;

  bool isSuspect(unsigned source, Edge edge) const {
    return (fate[edge.target] != Reason::None && fate[source] == Reason::None) ||
           (edge.weight < heaviestEdge[source] &&
            uint64_t{edge.weight} * unlikelyRatio <= heaviestEdge[source]);
  }

  /// A block has a fate if it makes a cold call or is a dead end, or if all its successors have
  /// one.
  void findFates() {
    std::vector<unsigned> worklist;
    std::vector<size_t> openEdges(graph.size());
    for (auto [index, block] : enumerate(graph)) {
      openEdges[index] = block.successors.size();
      const bool isDeadEnd = block.successors.empty() && !block.returns;
      fate[index] = block.call == Reason::None && isDeadEnd ? Reason::NoReturn : block.call;
      if (fate[index] != Reason::None)
        worklist.push_back(index);
    }
    while (!worklist.empty()) {
      const unsigned block = worklist.back();
      worklist.pop_back();
      for (IncomingEdge edge : incoming[block]) {
        if (--openEdges[edge.source] == 0 && fate[edge.source] == Reason::None) {
          fate[edge.source] = fate[block];
          worklist.push_back(edge.source);
        }
      }
    }
  }

  /// Shortest paths with lengths 0 and 1, backwards from the returns.
  void countSuspectsToReturn() {
    std::deque<unsigned> queue;
    for (auto [index, block] : enumerate(graph)) {
      if (block.returns) {
        suspectsToReturn[index] = 0;
        queue.push_back(index);
      }
    }
    while (!queue.empty()) {
      const unsigned block = queue.front();
      queue.pop_front();
      for (IncomingEdge edge : incoming[block]) {
        const bool suspect = isSuspect(edge.source, {block, edge.weight});
        if (suspectsToReturn[block] + suspect >= suspectsToReturn[edge.source])
          continue;
        suspectsToReturn[edge.source] = suspectsToReturn[block] + suspect;
        queue.insert(suspect ? queue.end() : queue.begin(), edge.source);
      }
    }
  }

  const FlowGraph &graph;
  unsigned unlikelyRatio;
  std::vector<SmallVector<IncomingEdge, 2>> incoming;
  std::vector<uint32_t> heaviestEdge;
  std::vector<Reason> fate;
  std::vector<unsigned> suspectsToReturn;
};

/// A high count makes any block hot. A low count proves little in a function that was rarely seen,
/// so it needs support: a far hotter block beside it, static evidence, or an exact count that is
/// rare in the whole program.
void applyProfile(const FlowGraph &graph, Evidence evidence, const Settings &settings,
                  uint64_t rareCount, std::vector<Reason> &reasons) {
  const uint64_t hottest = std::ranges::max_element(graph, {}, &Block::frequency)->frequency;
  for (auto [block, reason] : drop_begin(zip_equal(graph, reasons))) {
    const bool isRare =
        evidence == Evidence::ExactCounts && block.count <= (settings.coldCount ? 0 : rareCount);
    const bool isLow = block.count <= settings.coldCount.value_or(1);
    const bool supported =
        reason != Reason::None || block.frequency <= hottest / settings.unlikelyRatio;
    if (!isRare && !(isLow && supported))
      reason = Reason::None;
    else if (reason != Reason::Exception)
      reason = Reason::Profile;
  }
}

} // namespace

std::vector<bool> findExceptionOnlyBlocks(const FlowGraph &graph) {
  std::vector<bool> normal(graph.size());
  flood(graph, {0}, normal, [](unsigned, Edge) { return true; });

  std::vector<unsigned> landingPads;
  for (auto [index, block] : enumerate(graph)) {
    if (block.isLandingPad && !normal[index])
      landingPads.push_back(index);
  }
  std::vector<bool> exceptionOnly(graph.size());
  flood(graph, std::move(landingPads), exceptionOnly,
        [&](unsigned, Edge edge) { return !normal[edge.target]; });
  return exceptionOnly;
}

std::vector<Reason> findColdBlocks(const FlowGraph &graph, Evidence evidence,
                                   const Settings &settings, uint64_t rareCount) {
  std::vector<Reason> reasons = StaticEvidence(graph, settings.unlikelyRatio).coldBlocks();
  const std::vector<bool> exceptionOnly = findExceptionOnlyBlocks(graph);
  for (size_t block = 0; block < graph.size(); ++block) {
    if (exceptionOnly[block])
      reasons[block] = Reason::Exception;
  }
  if (evidence != Evidence::Static)
    applyProfile(graph, evidence, settings, rareCount, reasons);
  for (Reason &reason : reasons) {
    if (!(reason == Reason::Exception ? settings.splitExceptions : settings.splitCold))
      reason = Reason::None;
  }
  return reasons;
}

} // namespace dsymkit::plugin
