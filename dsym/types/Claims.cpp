#include "types/Claims.h"

#include "types/Colours.h"

namespace dsymkit {
namespace {

/// No hash may look like the absence of a claim.
template <typename Integer> Integer claimed(uint64_t hash) {
  return std::max<Integer>(hash, Claim::nothing + 1);
}

/// The bits that a member's type has. clang may record one value as signed in one unit, and as
/// unsigned in another.
uint64_t maskOfType(NodeRef member) {
  constexpr int mostTypedefs = 32;
  NodeRef node = member;
  for (int i = 0; i < mostTypedefs && node; ++i) {
    Die die = node.die();
    if (uint64_t size = die.find(DW_AT_byte_size, ValueKind::Constant).number; size > 0 && size < 8)
      return llvm::maxUIntN(8 * size);
    Value type = die.find(DW_AT_type, ValueKind::Reference);
    if (!type || die.has(HasByteSize) || die.tag() == DW_TAG_pointer_type)
      break;
    node = findTarget(*node.outline, node.unit().target(type)).node;
  }
  return ~uint64_t(0);
}

} // namespace

bool isTemplateInstance(const Die &method) {
  if (!method.abbreviation->hasChildren)
    return false;
  Cursor cursor = method.values;
  method.abbreviation->skip(cursor);
  const Abbreviation *firstChild = method.unit->readCode(cursor);
  return firstChild && isTemplateParameterTag(firstChild->tag);
}

bool isCallableByName(const Die &method) {
  return !method.has(IsArtificial) && !isTemplateInstance(method);
}

void ClaimMaker::addClaim(NodeRef node, UnitGraph &graph) {
  Piece &piece = graph.pieces.back();
  Claim claim{.piece = PieceIndex(graph.pieces.size() - 1)};
  hasher.clear();
  try {
    hashContents(node, claim, graph);
    if (node->kind == NodeKind::Class && graph.family == Family::Cxx && !piece.traits.isDeclaration)
      hashCallableMethods(node, claim);
  } catch (const Error &) {
    hasher.isUnitLocal = true; // The damage is reported when the piece is written.
  }
  if (hasher.isUnitLocal) {
    piece.isImmovable = piece.isOutOfClass = true;
    hasher.addIdentity(node.unit(), node->offset);
    // These two make it disagree even with a declaration, if that claims anything.
    claim.type = claimed<uint64_t>(hasher.key().high);
    claim.size = claimed<uint32_t>(claim.type);
  }
  if (!piece.traits.isDeclaration)
    claim.contents = claimed<uint64_t>(hasher.key().low);
  graph.claims.add(claim);
}

void ClaimMaker::hashContents(NodeRef node, Claim &claim, UnitGraph &graph) {
  const Unit &unit = node.unit();
  const Piece &piece = graph.pieces.back();
  KeyTraits traits = piece.traits;
  Die die = node.die();
  if (die.has(HasByteSize))
    claim.size = claimed<uint32_t>(die.find(DW_AT_byte_size, ValueKind::Constant).number + 1);
  if (traits.isStaticMember || die.tag() == DW_TAG_enumeration_type)
    claim.type = hashOfType(node);
  if (traits.isStaticMember) {
    // DWARF 4 and 5 spell the rest differently.
    die.forEachValue([&](const Value &value) {
      if (value.spec->name == DW_AT_const_value)
        value.spec->kind == ValueKind::Constant ? hasher.bytes.u64(value.number & maskOfType(node))
                                                : hasher.addValue(unit, value);
    });
    addTargets(node, graph);
    claim.referencesInName = graph.references.size() - piece.firstReference;
    return;
  }

  auto forEachChild = [&](auto isWanted, auto visit) {
    node.outline->forEachChild(node.index, [&](NodeIndex child) {
      if (isWanted(node.outline->nodes[child].kind))
        visit(NodeRef{node.outline, child});
    });
  };
  auto isParameter = [](NodeKind kind) { return kind == NodeKind::TemplateParameter; };
  auto isLayout = [](NodeKind kind) {
    return kind == NodeKind::Field || kind == NodeKind::ImportedField ||
           kind == NodeKind::VirtualMethod;
  };
  if (!traits.isDeclaration) {
    bool isTemplate = false;
    forEachChild(isParameter, [&](NodeRef) { isTemplate = true; });
    // An `extern template` moves an instance's place, in the units that see it.
    unsigned place = isTemplate ? DieHasher::File | DieHasher::Line : 0;
    hasher.addDies(unit, node->offset, node->kind != NodeKind::Class, DieHasher::Name | place);
    forEachChild([&](NodeKind kind) { return isParameter(kind) || isLayout(kind); },
                 [&](NodeRef child) {
                   hasher.addDies(unit, child->offset, /*descends=*/true, DieHasher::LinkageName);
                 });
  }
  if (traits.hasSimpleName || !traits.isDeclaration)
    forEachChild(isParameter, [&](NodeRef child) { addTargets(child, graph); });
  if (traits.hasSimpleName)
    claim.referencesInName = graph.references.size() - piece.firstReference;
  if (!traits.isDeclaration) {
    addTargets(node, graph);
    forEachChild(isLayout, [&](NodeRef child) { addTargets(child, graph); });
  }
}

/// A reference to a local type makes the hash unique, so this type is never merged.
void ClaimMaker::addTargets(NodeRef from, UnitGraph &graph) {
  for (InputOffset offset : from.outline->referencesOf(from.index)) {
    Target target = findTarget(*from.outline, offset);
    if (const NodeKeys *keys = keyer.keysOf(target)) {
      hasher.bytes.write(keys->canonical);
      graph.references.add(offset);
    } else if (!hasher.addIfInternal(offset)) {
      hasher.addIdentity(from.unit(), offset);
      // Copies of a declaration are merged without a look at their contents.
      KeyTraits traits = graph.pieces.back().traits;
      hasher.isUnitLocal |= traits.isDeclaration || traits.isStaticMember;
    }
  }
}

uint64_t ClaimMaker::hashOfType(NodeRef node) {
  Value type = node.die().find(DW_AT_type, ValueKind::Reference);
  const NodeKeys *keys =
      type ? keyer.keysOf(findTarget(*node.outline, node.unit().target(type))) : nullptr;
  return keys ? claimed<uint64_t>(keys->canonical.low) : Claim::nothing;
}

/// Names are costly to read, and lines nearly always tell methods apart. Only the last is named,
/// because a compiler appends those that only some units have.
void ClaimMaker::hashCallableMethods(NodeRef node, Claim &claim) {
  auto add = [](uint64_t &hash, uint64_t value) {
    hash = std::rotl(hash + value + 1, 29) * 0x9e3779b97f4a7c15;
  };
  Outline &outline = *node.outline;
  uint64_t lines = 0, signatures = 0;
  bool hasLocalType = false;
  NodeRef last;
  outline.forEachChild(node.index, [&](NodeIndex index) {
    NodeRef child{&outline, index};
    if (child->kind != NodeKind::Method)
      return;
    Die method = child.die();
    if (method.tag() != DW_TAG_subprogram || !isCallableByName(method))
      return;
    last = child;
    add(lines, method.find(DW_AT_decl_line, ValueKind::Constant).number);
    // The number of DIEs shows a `...`, which has no type.
    uint64_t dies = outline.dies.countBetween(child->offset, outline.nodes[index + 1].offset);
    add(signatures,
        dies << 32 | (method.abbreviation->traits & (IsLvalueQualified | IsRvalueQualified)));
    for (InputOffset offset : outline.referencesOf(index)) {
      Target target = findTarget(outline, offset);
      if (const NodeKeys *keys = keyer.keysOf(target))
        add(signatures, keys->canonical.low);
      else
        hasLocalType |= target.node != child;
    }
  });
  if (!last)
    return;
  claim.methods = mix(lines, llvm::xxh3_64bits(last.die().text(DW_AT_name)));
  // A type that is local in one unit may be a declaration in another, so it shows no difference.
  claim.signatures = hasLocalType ? Claim::nothing : claimed<uint64_t>(signatures);
}

} // namespace dsymkit
