#include "select/Retained.h"

#include "support/IntegerMap.h"

namespace dsymkit {
namespace {

/// Calls `visit(node)` for each child of a scope that is no scope itself, and is not live.
template <typename Visit> void forEachDeadGroup(const Outline &outline, Visit visit) {
  for (NodeIndex node = 0; node < outline.size(); node = outline.endOfGroup(node))
    if (outline.nodes[node].kind != NodeKind::Scope && !(outline.marks[node] & Outline::IsLive))
      visit(node);
}

struct NamedClass {
  /// A hash of its name and of those of its scopes.
  uint64_t name;
  NodeIndex node;
  bool isDeclaration;
};

List<NamedClass> listNamedClasses(const Outline &outline) {
  List<NamedClass> classes;
  List<NamedClass> open;
  for (NodeIndex node = 1; node < outline.size(); ++node) {
    NodeKind kind = outline.nodes[node].kind;
    if (kind != NodeKind::Scope && kind != NodeKind::Class)
      continue;
    while (!open.empty() && open.back().node != outline.nodes[node].parent)
      open.takeLast();
    Die die = outline.graph->input->dieAt(outline.nodes[node].offset);
    StringRef name = die.text(DW_AT_name);
    uint64_t scope = open.empty() ? 0 : open.back().name;
    open.add({std::rotl(scope, 1) + llvm::xxh3_64bits(name), node, die.has(IsDeclaration)});
    if (kind == NodeKind::Class && !name.empty())
      classes.add(open.back());
  }
  return classes;
}

} // namespace

List<NodeIndex> findRetainedNodes(const Outline &outline) {
  const Unit &unit = *outline.graph->input;
  std::vector<bool> isDiscarded(outline.size());
  List<NodeIndex> pending;
  auto discard = [&](NodeIndex group) {
    if (outline.nodes[group].kind != NodeKind::Scope && !isDiscarded[group]) {
      isDiscarded[group] = true;
      pending.add(group);
    }
  };
  forEachDeadGroup(outline, [&](NodeIndex group) {
    Die die = unit.dieAt(outline.nodes[group].offset);
    if (die.tag() == DW_TAG_subprogram || die.has(HasLowPc | HasLocationExpression))
      discard(group);
  });
  while (!pending.empty()) {
    const Outline::Node &group = outline.nodes[pending.takeLast()];
    for (uint32_t i = group.firstReference; i < outline.nodes[group.end].firstReference; ++i)
      if (auto found = outline.dies.find(outline.references[i]);
          found && !(outline.marks[found->number] & Outline::IsLive))
        discard(outline.groupOf(found->number));
  }

  List<NodeIndex> retained;
  forEachDeadGroup(outline, [&](NodeIndex group) {
    if (!isDiscarded[group] ||
        unit.dieAt(outline.nodes[group].offset).tag() == DW_TAG_enumeration_type)
      retained.add(group);
  });
  return retained;
}

std::vector<List<Completion>> findCompletions(std::span<Outline> outlines, ForEach forEach) {
  std::vector<List<NamedClass>> classes(outlines.size());
  forEach(outlines.size(), [&](size_t unit) { classes[unit] = listNamedClasses(outlines[unit]); });

  // The first definition of each name, or nothing if any is live.
  IntegerMap places;
  List<NodeRef> definitions;
  for (auto [outline, ofUnit] : llvm::zip(outlines, classes))
    for (const NamedClass &named : ofUnit) {
      if (named.isDeclaration)
        continue;
      uint32_t place = places.findOrAdd(named.name, [&] {
        definitions.add({&outline, named.node});
        return definitions.size() - 1;
      });
      if (outline.marks[named.node] & Outline::IsLive)
        definitions[place] = {};
    }

  std::vector<List<Completion>> completions(outlines.size());
  forEach(outlines.size(), [&](size_t unit) {
    for (const NamedClass &named : classes[unit])
      if (uint32_t place = named.isDeclaration ? places.find(named.name) : IntegerMap::absent;
          place != IntegerMap::absent && definitions[place])
        completions[unit].add({named.node, definitions[place]});
  });
  return completions;
}

} // namespace dsymkit
