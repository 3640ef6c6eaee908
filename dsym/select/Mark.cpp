#include "select/Mark.h"

#include "dwarf/Lists.h"

namespace dsymkit {
namespace {

constexpr size_t rootBatchSize = 64;

class Marker {
public:
  Marker(const Source &object, const Outline &outline, Marks &marks)
      : object(object), info(*object.info), outline(outline), nodes(outline.nodes), marks(marks),
        flags(marks.flags), unit(&info.units().front()) {}

  /// False if none of them has a live address.
  bool findRoots(std::span<CodeMap> code);
  void keepEverything(const Unit &module);
  void followReferences();

private:
  bool isScope(PieceIndex piece) const { return nodes[piece].kind == PieceKind::Scope; }
  /// Where the nodes end that are kept together with a scope, or with a child of one.
  PieceIndex endOfGroup(PieceIndex first) const {
    return isScope(first) ? first + 1 : nodes[first].end;
  }
  Die dieAt(InputOffset offset) {
    unit = &info.unitAt(offset, *unit);
    return unit->dieAt(offset);
  }
  bool hasLiveLocation(const Die &die) const;
  llvm::SmallVector<Outline::RootCandidate, rootBatchSize>
  withoutDeadCode(llvm::ArrayRef<Outline::RootCandidate> candidates);
  /// True if it has a live address.
  bool keepIfRoot(const Outline::RootCandidate &candidate, std::span<CodeMap> code);

  void keep(PieceIndex piece, unsigned newFlags) {
    if (!(flags[piece] & Marks::IsKept))
      keepWithAncestors(piece);
    flags[piece] |= newFlags;
  }
  [[gnu::noinline]] void keepWithAncestors(PieceIndex piece);
  void followGroup(PieceIndex first);
  void followExpressionsOf(InputOffset offset);
  void followExpression(InputOffset from, Bytes expression);
  [[noreturn, gnu::cold]] void rejectReferencesOf(PieceIndex first);

  const Source &object;
  const DebugInfo &info;
  const Outline &outline;
  std::span<const Outline::Node> nodes;
  Marks &marks;
  std::span<uint8_t> flags;
  const Unit *unit;
  /// One sweep in DIE order meets most kept groups. Those that it has passed wait in `pending`.
  PieceIndex swept = 0;
  llvm::SmallVector<PieceIndex, 0> pending;
};

bool Marker::findRoots(std::span<CodeMap> code) {
  bool hasLiveAddress = false;
  for (llvm::ArrayRef rest = outline.rootCandidates; !rest.empty();) {
    llvm::ArrayRef batch = rest.take_front(rootBatchSize);
    rest = rest.drop_front(batch.size());
    for (const Outline::RootCandidate &next : rest.take_front(rootBatchSize))
      __builtin_prefetch(&info.sections().info.bytes[next.die.value]);
    for (const Outline::RootCandidate &candidate : withoutDeadCode(batch))
      hasLiveAddress |= keepIfRoot(candidate, code);
  }
  for (CodeMap &unitCode : code)
    unitCode.finish();
  return hasLiveAddress;
}

/// Most functions of a C++ object are dead, and their first address says so. In batches, the cache
/// misses of the lookups overlap.
llvm::SmallVector<Outline::RootCandidate, rootBatchSize>
Marker::withoutDeadCode(llvm::ArrayRef<Outline::RootCandidate> candidates) {
  std::array<std::optional<uint64_t>, rootBatchSize> starts;
  for (auto [candidate, start] : llvm::zip(candidates, starts)) {
    if (!isCode(candidate.role))
      continue;
    if (Die die = dieAt(candidate.die); die.has(HasLowPc) && !die.has(HasRanges)) {
      start = unit->address(die.find(DW_AT_low_pc, ValueKind::Address));
      object.prefetch(*start);
    }
  }
  llvm::SmallVector<Outline::RootCandidate, rootBatchSize> remaining;
  for (auto [candidate, start] : llvm::zip(candidates, starts)) {
    if (start && !object.linkedAddress(*start))
      continue;
    __builtin_prefetch(&nodes[candidate.piece]);
    remaining.push_back(candidate);
  }
  return remaining;
}

bool Marker::keepIfRoot(const Outline::RootCandidate &candidate, std::span<CodeMap> code) {
  if (candidate.role == Role::Always) {
    // An import in a dead function is no root, but the types that it names are worth having.
    keep(candidate.piece, candidate.isInFunction ? 0 : Marks::IsRoot);
    return false;
  }
  Die die = dieAt(candidate.die);
  bool isVariable = candidate.role == Role::Variable;
  bool isLive = isVariable && hasLiveLocation(die);
  if (!isVariable)
    for (AddressRange range : codeRangesOf(die))
      if (std::optional<CodeRange> live = object.liveCode(range, die.tag() == DW_TAG_label)) {
        code[info.numberOf(*unit)].add(*live);
        isLive = true;
      }
  if (isLive || (isVariable && !candidate.isInFunction && die.has(HasConstValue)))
    keep(candidate.piece, Marks::IsRoot);
  return isLive;
}

bool Marker::hasLiveLocation(const Die &die) const {
  return die.has(HasLocationExpression) &&
         object.useIn(die.find(DW_AT_location, ValueKind::Expression).block(), *die.unit) ==
             AddressUse::Live;
}

void Marker::keepEverything(const Unit &module) {
  PieceIndex root = outline.indexer.edgeTo(module.firstDie)->target;
  for (PieceIndex piece = root; piece < nodes[root].end; ++piece)
    keep(piece, Marks::IsRoot);
}

void Marker::keepWithAncestors(PieceIndex piece) {
  while (nodes[piece].parent != noPiece && !isScope(nodes[piece].parent))
    piece = nodes[piece].parent;
  for (; piece != noPiece && !(flags[piece] & Marks::IsKept); piece = nodes[piece].parent) {
    std::fill(&flags[piece], &flags[endOfGroup(piece)], Marks::IsKept);
    if (piece < swept)
      pending.push_back(piece);
  }
}

void Marker::followReferences() {
  while (swept < outline.size()) {
    if (!(flags[swept] & Marks::IsKept)) {
      ++swept; // quicker than a jump, which would have to load the node
      continue;
    }
    followGroup(std::exchange(swept, endOfGroup(swept)));
    while (!pending.empty())
      followGroup(pending.pop_back_val());
  }
  llvm::sort(marks.expressionEdges);
}

void Marker::followGroup(PieceIndex first) {
  const Outline::Node &begin = nodes[first];
  const Outline::Node &end = nodes[endOfGroup(first)];
  std::span edges(marks.edges.begin() + begin.firstReference,
                  marks.edges.begin() + end.firstReference);
  const InputOffset *target = outline.references.begin() + begin.firstReference;
  for (Edge &edge : edges) {
    std::optional<Edge> found = outline.indexer.edgeTo(*target++);
    if (!found) [[unlikely]]
      rejectReferencesOf(first);
    edge = *found;
  }
  // A loop of its own, so that the cache misses of the lookups above overlap.
  for (Edge edge : edges)
    keep(edge.target, edge.needsThisCopy ? 0 : Marks::IsReferenced);
  marks.liveEdgeCount += edges.size();

  for (uint32_t i = begin.firstExpressionHolder; i < end.firstExpressionHolder; ++i)
    followExpressionsOf(outline.expressionHolders[i]);
}

void Marker::followExpressionsOf(InputOffset offset) {
  dieAt(offset).forEachValue([&](const Value &value) {
    if (value.spec->kind == ValueKind::Expression) {
      followExpression(offset, value.block());
    } else if (value.spec->isLocationList()) {
      ListReader list(*unit, value, ListKind::Locations);
      for (ListEntry entry; list.next(entry);)
        followExpression(offset, entry.expression);
    }
  });
}

void Marker::followExpression(InputOffset from, Bytes expression) {
  if (isPlainExpression(expression))
    return;
  forEachNestedOperation(expression, unit->encoding, [&](const Operation &operation) {
    std::optional<InputOffset> target = dieIn(operation, *unit);
    if (!target)
      return;
    std::optional<Edge> edge = outline.indexer.edgeTo(*target);
    if (!edge)
      unit->rejectDie(from, "a reference leads to no DIE");
    marks.expressionEdges.push_back({outline.indexer.edgeTo(from)->target, edge->target});
    keep(edge->target, edge->needsThisCopy ? 0 : Marks::IsReferenced);
  });
}

/// The outline does not say which DIE holds a reference, so this reads the group again.
void Marker::rejectReferencesOf(PieceIndex first) {
  for (InputOffset offset = nodes[first].offset; offset < nodes[endOfGroup(first)].offset;
       ++offset.value) {
    if (outline.indexer.edgeTo(offset))
      dieAt(offset).forEachValue([&](const Value &value) {
        if (value.spec->isLink() && !outline.indexer.edgeTo(unit->target(value)))
          unit->rejectDie(offset, "a reference leads to no DIE");
      });
  }
  fail("the file changed while it was being read");
}

} // namespace

std::vector<CodeMap> markReachable(const Source &object, const Outline &outline, Marks &marks) {
  marks.flags.assign(outline.nodes.size(), 0);
  marks.edges.resize_for_overwrite(outline.references.size());
  marks.liveEdgeCount = 0;
  marks.expressionEdges.clear();

  Marker marker(object, outline, marks);
  std::vector<CodeMap> code(object.info->units().size());
  if (object.isModule) {
    for (const Unit &unit : object.info->units())
      if (!isModuleSkeleton(unit))
        marker.keepEverything(unit);
  } else if (!marker.findRoots(code)) {
    llvm::fill(marks.flags, 0);
  }
  marker.followReferences();
  return code;
}

} // namespace dsymkit
