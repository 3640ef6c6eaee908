#include "live/Mark.h"

#include "llvm/ADT/DenseSet.h"

namespace dsymkit {
namespace {

/// A reference into another unit. Only that unit's own tasks may mark its nodes.
struct ForeignReference {
  InputOffset offset;
  Target target;
  bool needsThisCopy;
};

/// Marks from the roots in one shard of a unit. The shards of a unit set marks in each other's
/// nodes, and whichever makes a group live sees to it that its references are followed. Marks are
/// only ever added, so the result does not depend on their order.
class Marker {
public:
  Marker(Outline &outline, NodeIndex begin, NodeIndex end)
      : outline(outline), graph(*outline.graph), source(*graph.source), unit(*graph.input),
        policy(graph.policy), nodes(outline.nodes.begin()), marks(outline.marks.begin()),
        swept(begin), shardEnd(end), isAlone(begin == 0 && end == outline.size()) {}

  /// False if this shard gives no reason to keep anything of its source.
  bool findRoots();
  void followReferences();
  /// Hands the unit what it has found. Call it for one shard after another.
  void finish();

  std::vector<ForeignReference> incoming, outgoing;

private:
  void keepWhatHasNoAddress();
  bool keepAssembly();
  /// True if it has a live address.
  bool keepIfRoot(const Outline::RootCandidate &candidate);
  bool addLiveCode(const Die &die);
  void noteInstance(const Die &definition);

  bool has(NodeIndex node, unsigned mark) const {
    return __atomic_load_n(&marks[node], __ATOMIC_RELAXED) & mark;
  }
  void mark(NodeIndex node, uint8_t newMarks) {
    if (isAlone)
      marks[node] |= newMarks;
    else if ((__atomic_load_n(&marks[node], __ATOMIC_RELAXED) & newMarks) != newMarks)
      __atomic_fetch_or(&marks[node], newMarks, __ATOMIC_RELAXED);
  }
  void keep(NodeIndex node, unsigned newMarks) {
    if (!has(node, Outline::IsLive))
      keepWithAncestors(node);
    mark(node, newMarks);
  }
  [[gnu::noinline]] void keepWithAncestors(NodeIndex node);
  void keepThisCopy(NodeIndex node);
  void followGroup(NodeIndex first);
  bool staysInItsPiece(uint32_t reference, NodeIndex target) const;
  [[gnu::noinline]] void follow(InputOffset offset, bool needsThisCopy);
  void followExpressionsOf(InputOffset offset);
  void followLocationList(const Value &value);
  void followExpression(Bytes expression);

  Outline &outline;
  UnitGraph &graph;
  const Source &source;
  const Unit &unit;
  Policy policy;
  const Outline::Node *nodes;
  uint8_t *marks;
  /// One sweep in DIE order meets most live groups. Those that it has passed, and those of other
  /// shards, wait in `pending`.
  NodeIndex swept, shardEnd;
  bool isAlone;
  List<NodeIndex> pending;
  /// Targets in other units, and whether this very copy was needed. Most are named many times.
  llvm::DenseSet<std::pair<uint32_t, unsigned>> followed;
  /// By offset. Many variables may share one.
  llvm::DenseSet<uint64_t> longLists;
  /// Empty unless the source is linked.
  UnitExtent extent;

  // For finish().
  std::vector<CodeRange> code;
  std::vector<InputOffset> danglingTargets, foreignTargets;
  std::optional<std::string> firstDamage;
};

bool Marker::findRoots() {
  if (source.isModule || (unit.isTypeUnit() && policy.keepsData)) {
    if (!isModuleSkeleton(unit))
      for (NodeIndex node = swept; node < shardEnd; ++node)
        mark(node, Outline::IsLive);
    return true;
  }
  bool isKept = policy.keepsUnitsWithoutCode;
  extent = source.extentOf(unit);
  if (swept == 0)
    graph.code.cover(extent.live);
  if (!extent.live.empty())
    keep(0, Outline::IsReferenced);
  if (swept == 0 && unit.isAssembly() && !outline.hasSiblings)
    isKept |= keepAssembly();
  if (policy.keepsWhatHasNoAddress)
    keepWhatHasNoAddress();
  auto firstFrom = [&](NodeIndex node) {
    return std::ranges::lower_bound(outline.rootCandidates, node, {},
                                    &Outline::RootCandidate::node);
  };
  constexpr ptrdiff_t prefetchDistance = 16;
  for (auto *next = firstFrom(swept), *end = firstFrom(shardEnd); next != end; ++next) {
    __builtin_prefetch(
        &unit.sections->info.bytes[next[std::min(prefetchDistance, end - next - 1)].die.value]);
    isKept |= keepIfRoot(*next);
  }
  return isKept;
}

/// Nothing in DWARF shows that live code casts to a type or uses a constant, or that a variable was
/// optimized out. So only a function or a variable's address can prove that a DIE was discarded.
void Marker::keepWhatHasNoAddress() {
  if (isModuleSkeleton(unit))
    keep(0, Outline::IsReferenced);
  for (NodeIndex node = swept; node < shardEnd; node = outline.endOfGroup(node))
    if (Die die = unit.dieAt(nodes[node].offset); nodes[node].kind != NodeKind::Scope &&
                                                  die.tag() != DW_TAG_subprogram &&
                                                  !die.has(HasLowPc | HasLocationExpression))
      keep(node, Outline::IsReferenced);
}

/// NASM writes no DIE for a symbol, so the unit's bounds say what its lines are for.
bool Marker::keepAssembly() try {
  if (Die root = unit.root(); !root.has(HasRanges))
    for (AddressRange bounds : codeRangesOf(root))
      llvm::append_range(code, source.liveSymbolsIn(bounds));
  if (!code.empty())
    keep(0, Outline::IsReferenced);
  return !code.empty();
} catch (const Error &error) {
  firstDamage = error.what();
  return false;
}

bool Marker::keepIfRoot(const Outline::RootCandidate &candidate) try {
  if (candidate.role == Role::Always) {
    // An import in a dead function or in a class is no root, but what it names is worth having.
    bool isRoot = !candidate.isInFunction && !isMethod(nodes[candidate.node].kind);
    if (policy.keepsData || candidate.die == nodes[candidate.node].offset)
      keep(candidate.node, isRoot ? Outline::IsReferenced : 0);
    return false;
  }
  Die die = unit.dieAt(candidate.die);
  bool isVariable = candidate.role == Role::Variable;
  if (isVariable && die.has(HasSpecification) && die.abbreviation->hasChildren)
    noteInstance(die);
  AddressUse use = isVariable
                       ? source.useIn(die.find(DW_AT_location, ValueKind::Expression).block(), unit)
                       : AddressUse::Dead;
  bool isLive = isVariable ? use == AddressUse::Live : addLiveCode(die);
  // A global variable may also live in a register.
  bool needsNoAddress =
      die.has(HasConstValue) || (policy.keepsWhatHasNoAddress && use == AddressUse::None);
  if (isLive)
    keepThisCopy(candidate.node);
  else if (isVariable && !candidate.isInFunction && needsNoAddress)
    keep(candidate.node, Outline::IsReferenced);
  return isLive;
} catch (const Error &error) {
  if (!firstDamage)
    firstDamage = error.what();
  return false;
}

/// Only the definition has the template arguments that show what its declaration is.
void Marker::noteInstance(const Die &definition) {
  auto declaration = unit.findTarget(definition.find(DW_AT_specification, ValueKind::Reference));
  if (auto found = outline.dies.find(declaration.value_or(Outline::outOfBounds)))
    mark(found->number, Outline::IsInstance);
}

bool Marker::addLiveCode(const Die &die) {
  // Most functions of a C++ object are dead, and their first address says so.
  if (die.has(HasLowPc) && !die.has(HasRanges) &&
      !source.linkedAddress(unit.address(die.find(DW_AT_low_pc, ValueKind::Address))))
    return false;
  bool isLive = false;
  for (AddressRange range : codeRangesOf(die)) {
    std::optional<CodeRange> live = source.liveCode(range, die.tag() == DW_TAG_label);
    if (live && !extent.discards(range.begin)) {
      code.push_back(*live);
      isLive = true;
    } else if (policy.hasFinalAddresses && !isLive) {
      // GNU ld may point the cold part of a discarded copy at that of the copy that it kept.
      break;
    }
  }
  return isLive;
}

void Marker::keepWithAncestors(NodeIndex node) {
  node = outline.groupOf(node);
  for (; node != noNode && !has(node, Outline::IsLive); node = nodes[node].parent) {
    for (NodeIndex member = node, end = outline.endOfGroup(node); member < end; ++member)
      mark(member, Outline::IsLive);
    if (node < swept || node >= shardEnd)
      pending.add(node);
  }
}

void Marker::keepThisCopy(NodeIndex node) {
  keep(isPartOfClass(nodes[node].kind) ? nodes[node].parent : node,
       Outline::IsReferenced | Outline::IsPinned);
}

void Marker::followReferences() {
  for (const ForeignReference &reference : std::exchange(incoming, {})) {
    graph.exports.push_back(reference.offset);
    if (reference.needsThisCopy)
      keepThisCopy(reference.target.node.index);
    else
      keep(reference.target.node.index, Outline::IsReferenced);
  }
  while (swept < shardEnd || !pending.empty()) {
    if (!pending.empty()) {
      followGroup(pending.takeLast());
    } else if (has(swept, Outline::IsLive)) {
      followGroup(std::exchange(swept, outline.endOfGroup(swept)));
    } else {
      ++swept; // quicker than a jump, which would have to load the node
    }
  }
}

void Marker::finish() {
  for (const CodeRange &range : code)
    graph.code.add(range);
  llvm::append_range(graph.danglingTargets, danglingTargets);
  llvm::append_range(graph.foreignTargets, foreignTargets);
  if (firstDamage)
    graph.warn(WarningId::DamagedAttribute, *firstDamage,
               "a function or variable whose address is damaged is left out");
}

void Marker::followGroup(NodeIndex first) {
  if (has(first, Outline::IsFollowed))
    return;
  mark(first, Outline::IsFollowed);
  const Outline::Node &begin = nodes[first];
  const Outline::Node &end = nodes[outline.endOfGroup(first)];
  for (uint32_t i = begin.firstReference; i < end.firstReference; ++i) {
    InputOffset offset = outline.references[i];
    std::optional<OffsetIndex::Position> found = outline.dies.find(offset);
    if (!found) [[unlikely]]
      follow(offset, /*needsThisCopy=*/false);
    else if (found->isNumbered && !has(found->number, Outline::IsPartOfClass))
      keep(found->number, Outline::IsReferenced);
    else if (!staysInItsPiece(i, found->number))
      keepThisCopy(found->number);
  }
  for (uint32_t i = begin.firstExpressionHolder; i < end.firstExpressionHolder; ++i)
    followExpressionsOf(outline.expressionHolders[i]);
}

/// A method names its own `this`, and an Objective-C field names a property beside it. Such a
/// reference is right in any copy.
bool Marker::staysInItsPiece(uint32_t reference, NodeIndex target) const {
  if (nodes[target].firstReference <= reference && reference < nodes[target + 1].firstReference)
    return true;
  if (!isPartOfClass(nodes[target].kind))
    return false;
  const Outline::Node &from = llvm::partition_point(outline.nodes, [&](const Outline::Node &node) {
    return node.firstReference <= reference;
  })[-1];
  return isPartOfClass(from.kind) && from.parent == nodes[target].parent;
}

void Marker::follow(InputOffset offset, bool needsThisCopy) {
  if (!unit.contains(offset) && !followed.insert({offset.value, needsThisCopy}).second)
    return;
  Target target = findTarget(outline, offset);
  if (!target.node || (!policy.keepsData && target.node.index != 0 &&
                       !isFrameTag(target.node.unit().dieAt(offset).tag())))
    return danglingTargets.push_back(offset);
  if (target.node.outline == &outline)
    return keepThisCopy(target.node.index);
  if (policy.favoursSize)
    foreignTargets.push_back(offset);
  outgoing.push_back(
      {offset, target, needsThisCopy || target.isInside || isPartOfClass(target.node->kind)});
}

void Marker::followExpressionsOf(InputOffset offset) {
  if (!policy.keepsData)
    return;
  unit.dieAt(offset).forEachValue([&](const Value &value) {
    try {
      if (value.spec->kind == ValueKind::Expression) {
        followExpression(value.block());
      } else if (value.spec->isLocationList()) {
        followLocationList(value);
      }
    } catch (const Error &) {
      return; // The attribute is left out, with a warning, when its DIE is written.
    }
  });
}

void Marker::followLocationList(const Value &value) {
  constexpr size_t manyEntries = 16;
  ListReader list(unit, value, ListKind::Locations);
  size_t count = 0;
  for (ListEntry entry; list.next(entry);) {
    if (++count == manyEntries && !longLists.insert(unit.listOffset(value)).second)
      return;
    followExpression(entry.expression);
  }
}

/// An expression names a DIE by its place in the unit, so no other copy will do.
void Marker::followExpression(Bytes expression) try {
  if (isPlainExpression(expression))
    return;
  forEachNestedOperation(expression, unit.encoding, [&](const Operation &operation) {
    if (std::optional<InputOffset> target = dieIn(operation, unit))
      follow(*target, /*needsThisCopy=*/true);
  });
} catch (const Error &) {
  return; // Its list may still be written, if this entry is for dead code.
}

void followAllReferences(std::span<Marker> markers, std::span<const size_t> firstMarkers,
                         std::span<Outline> outlines, ForEach forEach) {
  // Each round visits only the units that the last one referred to.
  std::vector<size_t> active(markers.size());
  std::iota(active.begin(), active.end(), 0);
  while (!active.empty()) {
    forEach(active.size(), [&](size_t i) { markers[active[i]].followReferences(); });
    for (size_t from : std::exchange(active, {}))
      for (const ForeignReference &reference : std::exchange(markers[from].outgoing, {})) {
        size_t to = firstMarkers[reference.target.node.outline - outlines.data()];
        if (markers[to].incoming.empty())
          active.push_back(to);
        markers[to].incoming.push_back(reference);
      }
  }
}

} // namespace

void markLiveNodes(std::span<Outline> outlines, uint64_t shardSize, ForEach forEach) {
  std::vector<Marker> markers;
  markers.reserve(outlines.size());
  std::vector<size_t> firstMarkers{0};
  for (Outline &outline : outlines) {
    std::vector<NodeIndex> bounds = outline.boundsOfShards(shardSize);
    for (size_t i = 1; i < bounds.size(); ++i)
      markers.emplace_back(outline, bounds[i - 1], bounds[i]);
    firstMarkers.push_back(markers.size());
  }
  std::atomic<bool> isKept = false;
  forEach(markers.size(), [&](size_t shard) {
    if (markers[shard].findRoots())
      isKept = true;
  });
  if (isKept)
    followAllReferences(markers, firstMarkers, outlines, forEach);
  forEach(outlines.size(), [&](size_t unit) {
    for (size_t shard = firstMarkers[unit]; shard < firstMarkers[unit + 1]; ++shard)
      markers[shard].finish();
    outlines[unit].graph->code.finish();
    llvm::sort(outlines[unit].graph->danglingTargets);
    if (!isKept)
      llvm::fill(outlines[unit].marks, 0);
  });
}

} // namespace dsymkit
