// An outline is a unit's DIE tree down to the members of classes, with the target of every
// reference. Marking and keying jump about, and an outline stays in cache where DIEs do not. It
// lasts only as long as the analysis of its source.
#pragma once

#include "live/Pieces.h"
#include "support/OffsetIndex.h"

namespace dsymkit {

using NodeIndex = uint32_t;
constexpr NodeIndex noNode = ~0U;

/// Only scopes and classes have nodes for their children. Any other node is a whole subtree.
enum class NodeKind : uint8_t {
  Scope,
  Class,
  Field, // also a base class, a variant part or a property
  /// One that `using Base::field` names. Like a virtual method, it is in the layout and a piece.
  ImportedField,
  TemplateParameter,
  VirtualMethod,
  Method,
  Subtree,
};

/// Such a member is a piece only if something refers to it. See types/Methods.cpp.
inline bool isMethod(NodeKind kind) {
  return kind == NodeKind::Method || kind == NodeKind::VirtualMethod ||
         kind == NodeKind::ImportedField;
}
/// Every definition of its class has such a method. An implicit destructor is declared only in the
/// units that use it, even if it is virtual.
inline bool isVirtualInEveryCopy(const Abbreviation &method) {
  return method.has(HasVtableSlot) && !method.has(IsArtificial);
}
/// These are never pieces: they are written with their class or not at all.
inline bool isPartOfClass(NodeKind kind) {
  return kind == NodeKind::Field || kind == NodeKind::TemplateParameter;
}

/// Why the search for roots has to look at a DIE.
enum class Role : uint8_t { None, Function, Label, Variable, Always };
inline bool isCode(Role role) { return role == Role::Function || role == Role::Label; }

struct NodeKeys {
  /// With every typedef on the way. This one gives the piece its slot.
  Key spelled;
  /// With typedefs looked through, since units reach one template instance by different typedefs.
  /// This one goes into the claims of the classes that use the type.
  Key canonical;
  /// Outside C++, a hash of a typedef's name, which is mixed into its canonical key.
  uint64_t aliasName = 0;
  KeyTraits traits;
};

struct Outline {
  /// Its items in the lists below end where the next node's begin.
  struct Node {
    InputOffset offset;
    NodeIndex parent;
    /// Just past its last descendant.
    NodeIndex end;
    uint32_t firstReference;
    uint32_t firstExpressionHolder;
    NodeKind kind;
  };

  struct RootCandidate {
    InputOffset die;
    NodeIndex node;
    Role role;
    bool isInFunction;
  };

  enum Mark : uint8_t {
    IsLive = 1 << 0,
    // As in a Piece.
    IsReferenced = 1 << 1,
    IsPinned = 1 << 2,
    /// A static member that is an instance of a variable template. Its siblings share its name.
    IsInstance = 1 << 3,
    /// The scan sets this one. Following a reference reads the mark anyway, but not the node.
    IsPartOfClass = 1 << 4,
    /// On a group's first node: a task has begun to follow its references.
    IsFollowed = 1 << 5,
  };
  enum class KeyState : uint8_t { Unknown, BeingStored, Local, KeyedScope, Keyed };

  /// Stands for a target that is out of bounds, which is no fault in a DIE that is dropped.
  static constexpr InputOffset outOfBounds{UINT32_MAX};

  NodeIndex size() const { return nodes.size() - 1; }
  /// This is the one definition of the order of references: that of their attributes in the file.
  std::span<const InputOffset> referencesOf(NodeIndex node) const {
    return {references.begin() + nodes[node].firstReference,
            references.begin() + nodes[node + 1].firstReference};
  }
  /// A group is live as a whole or not at all: a scope alone, or a child of one with its members.
  NodeIndex groupOf(NodeIndex node) const {
    while (nodes[node].parent != noNode && nodes[nodes[node].parent].kind != NodeKind::Scope)
      node = nodes[node].parent;
    return node;
  }
  NodeIndex endOfGroup(NodeIndex first) const {
    return nodes[first].kind == NodeKind::Scope ? first + 1 : nodes[first].end;
  }
  /// Where the shards of about so many input bytes begin, and where the last ends. None cuts a
  /// group.
  std::vector<NodeIndex> boundsOfShards(uint64_t bytes) const;
  template <typename Visit> void forEachChild(NodeIndex node, Visit visit) const {
    for (NodeIndex child = node + 1; child < nodes[node].end; child = nodes[child].end)
      visit(child);
  }

  UnitGraph *graph = nullptr;
  /// It is one of an array, which has an outline for each unit of the source.
  bool hasSiblings = false;

  // From the scan.

  /// In DIE order, with one more at the end.
  List<Node> nodes;
  List<InputOffset> references;
  /// The DIEs with an expression or a location list that may name another DIE.
  List<InputOffset> expressionHolders;
  List<RootCandidate> rootCandidates;
  /// Knows every DIE, and numbers those that start nodes.
  OffsetIndex dies;

  // By node, from marking and from keying.

  List<uint8_t> marks;
  List<KeyState> keyStates;
  List<NodeKeys> keys;
};

struct NodeRef {
  Outline *outline = nullptr;
  NodeIndex index = noNode;

  explicit operator bool() const { return outline; }
  const Outline::Node *operator->() const { return &outline->nodes[index]; }
  NodeRef parent() const { return {outline, (*this)->parent}; }
  const Unit &unit() const { return *outline->graph->input; }
  [[gnu::always_inline]] Die die() const { return unit().dieAt((*this)->offset); }
  bool operator==(const NodeRef &) const = default;
};

/// Where a reference leads. There is no node if no DIE starts there.
struct Target {
  NodeRef node;
  /// The DIE is a descendant within the node's subtree.
  bool isInside = false;
};

[[gnu::always_inline]] inline Target findTarget(Outline &outline, InputOffset offset) {
  if (auto found = outline.dies.find(offset)) [[likely]]
    return {{&outline, found->number}, !found->isNumbered};
  const UnitGraph *sibling = outline.hasSiblings ? outline.graph->siblingAt(offset) : nullptr;
  Outline *holder = sibling ? &outline + (sibling - outline.graph) : &outline;
  if (auto found = holder->dies.find(offset))
    return {{holder, found->number}, !found->isNumbered};
  return {};
}

} // namespace dsymkit
