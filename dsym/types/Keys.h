// Each node that other units may also have gets a 128-bit key.
//
// A class, an enumeration or a static member is keyed by what it is called: its language's
// family, its scopes, its tag, its names and its template arguments. If it has no name, its place,
// size and fields' names stand in. That ends the cycles among classes, and gives a declaration the
// key of its definition. What such a node contains is hashed apart, as a claim (see Claims.h).
//
// Any other type, and a declaration of a function or variable, is keyed by all its attributes and
// children, with the keys of the nodes that it refers to. Methods come later (see Methods.cpp).
//
// Each node has two keys, with typedefs and without: see NodeKeys.
//
// A node is local, and has no key, if it is in a function or an anonymous namespace, if it holds an
// address, or if its key would depend on a local node or on itself.
#pragma once

#include "live/Outline.h"
#include "types/DieHasher.h"

namespace dsymkit {

/// Each task has its own. Several may work on one source, and store equal keys for one node.
class Keyer {
public:
  explicit Keyer(FileHashes &files) : hasher(files) {}

  /// Null for a local node.
  const NodeKeys *keysOf(NodeRef node) {
    if (stateOf(node) < Outline::KeyState::Local)
      keyWithDependencies(node);
    return knownKeysOf(node);
  }
  /// Null also if the target is no node that could be a shared piece.
  const NodeKeys *keysOf(Target target) {
    if (target.node && stateOf(target.node) < Outline::KeyState::Local)
      keyWithDependencies(target.node);
    return knownKeysOf(target);
  }
  /// For a node that keysOf() has been asked about.
  static const NodeKeys *knownKeysOf(NodeRef node) {
    return stateOf(node) > Outline::KeyState::Local ? &node.outline->keys[node.index] : nullptr;
  }

private:
  /// A node that waits for those above `firstDependency` in `dependencies`.
  struct Waiting {
    NodeRef node;
    size_t firstDependency;
  };

  static Outline::KeyState stateOf(NodeRef node) {
    Outline::KeyState state;
    __atomic_load(&node.outline->keyStates[node.index], &state, __ATOMIC_ACQUIRE);
    return state;
  }
  static const NodeKeys *knownKeysOf(Target target) {
    bool isShared =
        target.node && !target.isInside && stateOf(target.node) == Outline::KeyState::Keyed;
    return isShared ? &target.node.outline->keys[target.node.index] : nullptr;
  }
  static void store(NodeRef node, const std::optional<NodeKeys> &keys);

  void keyWithDependencies(NodeRef first);
  void start(NodeRef node);
  void addDependencies(NodeRef from);

  // Each returns nothing for a local node.
  std::optional<NodeKeys> makeKeys(NodeRef node);
  std::optional<NodeKeys> keyScope(NodeRef node, const Die &die, NodeKeys keys);
  std::optional<NodeKeys> keyByName(NodeRef node, const Die &die, NodeKeys keys);
  std::optional<NodeKeys> keyByStructure(NodeRef node, const Die &die, NodeKeys keys);

  bool addTemplateArguments(NodeRef node, bool areInName, NodeKeys &keys);
  void addStandInForName(NodeRef node, const Die &die);
  bool addTargets(NodeRef node, Key NodeKeys::*key);

  DieHasher hasher;
  /// The last addTargets() met a type with a typedef in it, or one that is incomplete.
  bool sawTypedef = false;
  bool sawIncompleteType = false;
  List<Waiting> waiting;
  List<NodeRef> dependencies;
};

} // namespace dsymkit
