#include "types/Colours.h"

#include "support/Groups.h"

#include <cassert>

namespace dsymkit {
namespace {

class Refiner {
public:
  Refiner(std::span<ColouredNode> nodes, std::span<const List<ColouredEdge>> edges, size_t colours);

  size_t refine() {
    for (uint32_t node = 0; node < nodes.size(); ++node)
      if (nodes[node].nameDifference || nodes[node].contentsDifference)
        touch(node);
    while (!touchedColours.empty()) {
      while (!touchedColours.empty())
        split(touchedColours.takeLast());
      for (uint32_t node : recoloured)
        tellReferrers(node);
      recoloured.clear();
    }
    return blocks.size();
  }

private:
  /// The nodes of one colour are neighbours in `order`, and the touched ones come first.
  struct Block {
    uint32_t begin = 0;
    uint32_t end = 0;
    uint32_t touched = 0;
    /// While declarations may share the colour: how many definitions have it, and one of those.
    uint32_t definitions = 0;
    uint32_t aDefinition = 0;
  };
  struct Referrer {
    uint32_t node;
    uint32_t position : 31;
    uint32_t isInName : 1;
  };

  void touch(uint32_t node);
  void tellReferrers(uint32_t node);
  bool definitionsAgree(const Block &block) const;
  void split(Colour colour);
  void recolourAllButLargest(Colour colour);

  std::span<ColouredNode> nodes;
  Groups<Referrer> referrers;
  std::vector<Block> blocks;
  std::vector<uint32_t> order, positions;
  List<Colour> touchedColours;
  List<uint32_t> recoloured;
  // For one split: each touched node's difference, and where each group of the block ends.
  std::vector<std::pair<uint64_t, uint32_t>> differences;
  std::vector<uint32_t> groupEnds;
};

Refiner::Refiner(std::span<ColouredNode> nodes, std::span<const List<ColouredEdge>> edges,
                 size_t colours)
    : nodes(nodes), referrers(nodes.size(),
                              [&](auto add) {
                                for (const List<ColouredEdge> &list : edges)
                                  for (const ColouredEdge &edge : list)
                                    add(edge.to, {edge.from, edge.position, edge.isInName});
                              }),
      blocks(colours), order(nodes.size()), positions(nodes.size()) {
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    Block &block = blocks[nodes[node].colour];
    ++block.end;
    if (!nodes[node].isDeclaration) {
      ++block.definitions;
      block.aDefinition = node;
    }
  }
  uint32_t total = 0;
  for (Block &block : blocks) {
    if (block.definitions == block.end)
      block.definitions = 0;
    block.begin = total;
    total += std::exchange(block.end, total);
  }
  for (uint32_t node = 0; node < nodes.size(); ++node)
    order[positions[node] = blocks[nodes[node].colour].end++] = node;
}

void Refiner::touch(uint32_t node) {
  Block &block = blocks[nodes[node].colour];
  uint32_t firstUntouched = block.begin + block.touched;
  if (positions[node] < firstUntouched)
    return;
  if (block.touched++ == 0)
    touchedColours.add(nodes[node].colour);
  uint32_t other = order[firstUntouched];
  std::swap(order[positions[node]], order[firstUntouched]);
  std::swap(positions[node], positions[other]);
}

// A sum, so that a node with many references pays only for those whose colour changed.
void Refiner::tellReferrers(uint32_t node) {
  for (Referrer referrer : referrers[node]) {
    ColouredNode &from = nodes[referrer.node];
    (referrer.isInName ? from.nameDifference : from.contentsDifference) +=
        mix(referrer.position, nodes[node].colour);
    touch(referrer.node);
  }
}

bool Refiner::definitionsAgree(const Block &block) const {
  const ColouredNode &first = nodes[block.aDefinition];
  uint32_t touchedDefinitions = 0;
  for (uint32_t i = block.begin; i < block.begin + block.touched; ++i) {
    const ColouredNode &node = nodes[order[i]];
    if (node.isDeclaration)
      continue;
    ++touchedDefinitions;
    if (node.nameDifference != first.nameDifference ||
        node.contentsDifference != first.contentsDifference)
      return false;
  }
  return touchedDefinitions == 0 || touchedDefinitions == block.definitions;
}

void Refiner::split(Colour colour) {
  Block &block = blocks[colour];
  bool declarationsFollow = block.definitions > 0 && definitionsAgree(block);
  if (block.definitions > 0 && !declarationsFollow) {
    // This reads the whole block, but only once for each name.
    block.definitions = 0;
    for (uint32_t i = block.begin; i < block.end; ++i)
      if (uint32_t node = order[i]; nodes[node].isDeclaration) {
        nodes[node].nameDifference += mix(0, ~uint64_t(0));
        touch(node);
      }
  }

  differences.clear();
  for (uint32_t i = block.begin; i < block.begin + block.touched; ++i) {
    ColouredNode &node = nodes[order[i]];
    differences.emplace_back(
        node.nameDifference + (declarationsFollow ? 0 : node.contentsDifference), order[i]);
    node.nameDifference = node.contentsDifference = 0;
  }
  // Downwards, so that those without a difference end up next to the untouched ones.
  std::sort(differences.begin(), differences.end(),
            [](const auto &a, const auto &b) { return a.first > b.first; });
  groupEnds.clear();
  for (uint32_t i = 0; i < differences.size(); ++i) {
    auto [difference, node] = differences[i];
    order[positions[node] = block.begin + i] = node;
    if (difference != (i + 1 < differences.size() ? differences[i + 1].first : 0))
      groupEnds.push_back(block.begin + i + 1);
  }
  if (groupEnds.empty() || groupEnds.back() != block.end)
    groupEnds.push_back(block.end);
  block.touched = 0;
  recolourAllButLargest(colour);
}

void Refiner::recolourAllButLargest(Colour colour) {
  const Block whole = blocks[colour];
  Block largest;
  uint32_t begin = whole.begin;
  for (uint32_t end : groupEnds)
    if (Block group{std::exchange(begin, end), end};
        end - group.begin > largest.end - largest.begin)
      largest = group;
  blocks[colour] = largest;

  begin = whole.begin;
  for (uint32_t end : groupEnds) {
    Block group{std::exchange(begin, end), end};
    if (group.begin == largest.begin)
      continue;
    for (uint32_t i = group.begin; i < group.end; ++i) {
      nodes[order[i]].colour = blocks.size();
      recoloured.add(order[i]);
    }
    blocks.push_back(group);
  }
  if (whole.definitions > 0) {
    Block &defining = blocks[nodes[whole.aDefinition].colour];
    assert(defining.end - defining.begin >= whole.definitions && "the definitions stay together");
    defining.definitions = whole.definitions;
    defining.aDefinition = whole.aDefinition;
  }
}

} // namespace

size_t refineColours(std::span<ColouredNode> nodes, std::span<const List<ColouredEdge>> edges,
                     size_t colourCount) {
  return Refiner(nodes, edges, colourCount).refine();
}

} // namespace dsymkit
