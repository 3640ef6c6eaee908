#include "types/Keys.h"

#include "dwarf/DieNames.h"

namespace dsymkit {
namespace {

using KeyState = Outline::KeyState;

bool isStaticMember(NodeRef node, const Die &die) {
  return (die.tag() == DW_TAG_member || die.tag() == DW_TAG_variable) && die.has(IsDeclaration) &&
         node.parent()->kind == NodeKind::Class;
}

/// Unlike an instance of a variable template, it is the only member of its name.
bool isPlainStaticMember(NodeRef node, const Die &die) {
  return isStaticMember(node, die) && !(node.outline->marks[node.index] & Outline::IsInstance);
}

bool isKeyedByNameAlone(NodeRef subtree) {
  Die die = subtree.die();
  return die.tag() == DW_TAG_enumeration_type || isPlainStaticMember(subtree, die);
}

bool mayBeShared(NodeRef node) {
  if (node.outline->graph->family == Family::Unshared)
    return false;
  if (node->kind != NodeKind::Subtree)
    return node->kind == NodeKind::Scope || node->kind == NodeKind::Class;
  Die die = node.die();
  return die.has(IsType) || isStaticMember(node, die) ||
         (die.has(IsDeclaration) && die.has(IsExternal) && !die.has(HasOrigin));
}

/// A declaration lists no template arguments, so only its name shows a local one.
bool namesLocalType(StringRef name) {
  return name.contains('(') &&
         (name.contains("(anonymous ") || name.contains("(lambda ") || name.contains("(unnamed "));
}

/// The unnamed class or enumeration that a typedef names, or points to, if there is one.
const NodeKeys *unnamedTypeBehind(NodeRef alias) {
  constexpr int mostModifiers = 8;
  NodeRef node = alias;
  for (int i = 0; i < mostModifiers && !node.outline->referencesOf(node.index).empty(); ++i) {
    node = findTarget(*node.outline, node.outline->referencesOf(node.index).front()).node;
    const NodeKeys *keys = node ? Keyer::knownKeysOf(node) : nullptr;
    if (!keys || keys->traits.isAlias || keys->traits.isKeyedByName)
      return keys && keys->traits.isUnnamed ? keys : nullptr;
  }
  return nullptr;
}

} // namespace

void Keyer::store(NodeRef node, const std::optional<NodeKeys> &keys) {
  KeyState *state = &node.outline->keyStates[node.index];
  KeyState expected = KeyState::Unknown;
  KeyState next = KeyState::BeingStored;
  if (__atomic_compare_exchange(state, &expected, &next, false, __ATOMIC_ACQUIRE,
                                __ATOMIC_ACQUIRE)) {
    if (keys)
      node.outline->keys[node.index] = *keys;
    next = !keys                           ? KeyState::Local
           : node->kind == NodeKind::Scope ? KeyState::KeyedScope
                                           : KeyState::Keyed;
    __atomic_store(state, &next, __ATOMIC_RELEASE);
  }
  // Otherwise another task has the same result, and is a few instructions from the end.
  while (stateOf(node) == KeyState::BeingStored) {
  }
}

// A depth-first search on a stack of our own, because chains of types can be of any length.
void Keyer::keyWithDependencies(NodeRef first) {
  start(first);
  while (!waiting.empty()) {
    if (dependencies.size() > waiting.back().firstDependency) {
      if (NodeRef next = dependencies.takeLast(); stateOf(next) < KeyState::Local)
        start(next);
    } else if (NodeRef node = waiting.takeLast().node; stateOf(node) < KeyState::Local) {
      store(node, makeKeys(node));
    }
  }
}

void Keyer::start(NodeRef node) {
  // A search that is caught in a cycle repeats itself, and so meets the node that it had at the
  // last power of two. That is Brent's method. It needs no marks, which other tasks would see.
  if (size_t watched = std::bit_floor(waiting.size());
      watched > 0 && waiting[watched - 1].node == node) {
    for (const Waiting &onCycle : llvm::drop_begin(waiting, watched - 1))
      store(onCycle.node, std::nullopt);
    return;
  }
  if (!mayBeShared(node))
    return store(node, std::nullopt);
  waiting.add({node, dependencies.size()});
  if (node->parent != noNode && stateOf(node.parent()) < KeyState::Local)
    dependencies.add(node.parent());
  if (node->kind == NodeKind::Subtree && !isKeyedByNameAlone(node))
    addDependencies(node);
  if (node->kind == NodeKind::Class)
    node.outline->forEachChild(node.index, [&](NodeIndex child) {
      if (node.outline->nodes[child].kind == NodeKind::TemplateParameter)
        addDependencies({node.outline, child});
    });
}

void Keyer::addDependencies(NodeRef from) {
  for (InputOffset offset : from.outline->referencesOf(from.index)) {
    NodeRef node = findTarget(*from.outline, offset).node;
    if (!node || node == from)
      continue;
    __builtin_prefetch(&node.outline->keys[node.index]);
    if (stateOf(node) < KeyState::Local) {
      __builtin_prefetch(&node.outline->nodes[node.index]);
      __builtin_prefetch(&from.unit().sections->info.bytes[offset.value]);
      dependencies.add(node);
    }
  }
}

std::optional<NodeKeys> Keyer::makeKeys(NodeRef node) try {
  Family family = node.outline->graph->family;
  NodeKeys keys;
  if (node->parent == noNode) {
    keys.spelled.low = uint64_t(family);
    return keys;
  }
  const NodeKeys *scope = knownKeysOf(node.parent());
  if (!scope)
    return std::nullopt;
  keys.traits.isInModule = scope->traits.isInModule;
  hasher.clear();
  hasher.bytes.write(scope->spelled);

  Die die = node.die();
  if (node->kind == NodeKind::Scope)
    return keyScope(node, die, keys);
  if (isClassOrEnumTag(die.tag()))
    return keyByName(node, die, keys);

  // An object that imports `typedef struct {...} T` from a module has the typedef, but only an
  // unnamed declaration behind it. Nothing but the typedef's name leads to the definition.
  const NodeKeys *unnamed =
      keys.traits.isInModule && die.tag() == DW_TAG_typedef ? unnamedTypeBehind(node) : nullptr;
  keys.traits.isStaticMember = isPlainStaticMember(node, die);
  if (!unnamed && !keys.traits.isStaticMember)
    return keyByStructure(node, die, keys);
  keys.traits.isKeyedByName = true;
  // Only the units that use a static member's value record it.
  keys.traits.isDeclaration = unnamed ? unnamed->traits.isDeclaration : !die.has(HasConstValue);
  hasher.bytes.u16(unnamed ? DW_TAG_typedef : DW_TAG_variable);
  hasher.bytes.string(die.text(DW_AT_name));
  keys.spelled = keys.canonical = hasher.key();
  return keys;
} catch (const Error &) {
  return std::nullopt; // The damage is reported when the node is written.
}

std::optional<NodeKeys> Keyer::keyScope(NodeRef node, const Die &die, NodeKeys keys) {
  if (!die.has(HasName) || node.parent()->kind != NodeKind::Scope)
    return std::nullopt;
  keys.traits.isInModule |= die.tag() == DW_TAG_module;
  hasher.bytes.u16(die.tag());
  hasher.bytes.string(die.text(DW_AT_name));
  keys.spelled = keys.canonical = hasher.key();
  return keys;
}

std::optional<NodeKeys> Keyer::keyByName(NodeRef node, const Die &die, NodeKeys keys) {
  bool isSwift = node.outline->graph->family == Family::Swift;
  // A specification must not lead to a later unit, so a class that has one stays local. In Swift,
  // each instance of a generic type has one, and the placement puts its target early enough. It
  // cannot do that for a member, which moves with its class.
  if (die.has(HasOrigin) && (!isSwift || node.parent()->kind == NodeKind::Class))
    return std::nullopt;
  keys.traits.isKeyedByName = true;
  keys.traits.isDeclaration = die.has(IsDeclaration);
  keys.traits.isSizedDeclaration = keys.traits.isDeclaration && die.has(HasByteSize);
  hasher.bytes.u16(tagToHash(die.tag()));
  if (die.has(HasLinkageName))
    hasher.bytes.string(namesOf(*node.outline->graph->source->info, die).linkageName.text());

  StringRef name = die.text(DW_AT_name);
  if (name.empty()) {
    // Nothing tells one lambda from another on the same line. A lambda is an unnamed class, which
    // is declared only as the scope of its operator().
    bool mayBeLambda =
        keys.traits.isDeclaration ? die.abbreviation->hasChildren : die.tag() == DW_TAG_class_type;
    if (mayBeLambda)
      return std::nullopt;
    keys.traits.isUnnamed = true;
    addStandInForName(node, die);
  } else if (keys.traits.isDeclaration && namesLocalType(name)) {
    return std::nullopt;
  }
  hasher.bytes.string(name);
  if (!addTemplateArguments(node, /*areInName=*/name.ends_with(">"), keys))
    return std::nullopt;
  keys.traits.isIncomplete =
      keys.traits.isDeclaration && (name.empty() || keys.traits.hasSimpleName);
  keys.spelled = keys.canonical = hasher.key();
  return keys;
}

/// A name that spells its arguments must match a declaration that has only the name, so then they
/// are only checked for being local.
bool Keyer::addTemplateArguments(NodeRef node, bool areInName, NodeKeys &keys) {
  size_t nameEnd = hasher.bytes.size();
  bool isShared = true;
  node.outline->forEachChild(node.index, [&](NodeIndex index) {
    NodeRef child{node.outline, index};
    if (child->kind != NodeKind::TemplateParameter)
      return;
    keys.traits.hasSimpleName = !areInName;
    if (!areInName ||
        child->firstExpressionHolder != node.outline->nodes[index + 1].firstExpressionHolder)
      hasher.addDies(node.unit(), child->offset, /*descends=*/true);
    isShared &= addTargets(child, &NodeKeys::canonical);
  });
  if (areInName)
    hasher.bytes.truncate(nameEnd);
  return isShared && !hasher.isUnitLocal;
}

/// It follows no reference, as those may lead back to the class.
void Keyer::addStandInForName(NodeRef node, const Die &die) {
  const Unit &unit = *die.unit;
  hasher.bytes.u8(die.has(IsDeclaration));
  if (Value file = die.find(DW_AT_decl_file, ValueKind::Constant))
    hasher.bytes.u64(hasher.hashOfFile(unit, file.number));
  for (uint16_t attribute : {DW_AT_decl_line, DW_AT_decl_column, DW_AT_byte_size})
    hasher.bytes.u64(die.find(attribute, ValueKind::Constant).number);
  if (node->kind == NodeKind::Subtree)
    hasher.addDies(unit, node->offset, /*descends=*/true);
  node.outline->forEachChild(node.index, [&](NodeIndex index) {
    if (NodeRef child{node.outline, index};
        child->kind == NodeKind::Field || child->kind == NodeKind::ImportedField)
      hasher.bytes.string(child.die().text(DW_AT_name));
  });
}

// The spelled key keeps every typedef. Otherwise a typedef of a typedef of the same name, as clang
// writes for std::string, would be merged with its own target.
std::optional<NodeKeys> Keyer::keyByStructure(NodeRef node, const Die &die, NodeKeys keys) {
  hasher.addDies(node.unit(), node->offset, /*descends=*/true);
  size_t targetsStart = hasher.bytes.size();
  if (hasher.isUnitLocal || !addTargets(node, &NodeKeys::spelled))
    return std::nullopt;
  keys.spelled = keys.canonical = hasher.key();

  keys.traits.isIncomplete = sawIncompleteType;
  if (!isAliasTag(die.tag())) {
    if (sawTypedef) {
      hasher.bytes.truncate(targetsStart);
      addTargets(node, &NodeKeys::canonical);
      keys.canonical = hasher.key();
    }
    return keys;
  }
  keys.canonical = {};
  if (Value type = die.find(DW_AT_type, ValueKind::Reference)) {
    InputOffset offset = node.unit().target(type);
    const NodeKeys *aliased = knownKeysOf(findTarget(*node.outline, offset).node);
    if (!aliased || offset != node.outline->referencesOf(node.index).front())
      return std::nullopt;
    keys.canonical = {aliased->canonical.low ^ aliased->aliasName, aliased->canonical.high};
  }
  // Only templates make one member's type go by several names, so elsewhere the name counts.
  if (node.outline->graph->family != Family::Cxx)
    keys.aliasName = llvm::xxh3_64bits(die.text(DW_AT_name));
  keys.canonical.low ^= keys.aliasName;
  keys.traits.isAlias = true;
  return keys;
}

/// False if one of them is local.
bool Keyer::addTargets(NodeRef node, Key NodeKeys::*key) {
  sawTypedef = sawIncompleteType = false;
  for (InputOffset offset : node.outline->referencesOf(node.index)) {
    Target target = findTarget(*node.outline, offset);
    if (target.node == node && hasher.addIfInternal(offset))
      continue;
    const NodeKeys *keys = knownKeysOf(target);
    if (!keys)
      return false;
    sawTypedef |= keys->spelled != keys->canonical;
    sawIncompleteType |= keys->traits.isIncomplete;
    hasher.bytes.write(keys->*key);
  }
  return true;
}

} // namespace dsymkit
