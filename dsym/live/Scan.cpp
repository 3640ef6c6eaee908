#include "live/Scan.h"

namespace dsymkit {
namespace {

Role roleOf(const Abbreviation &abbreviation) {
  switch (abbreviation.tag) {
  case DW_TAG_subprogram:
    return abbreviation.has(IsDeclaration) ? Role::None : Role::Function;
  case DW_TAG_label:
    return abbreviation.has(HasLowPc) ? Role::Label : Role::None;
  case DW_TAG_variable:
  case DW_TAG_constant:
    return abbreviation.has(HasLocationExpression | HasConstValue) ? Role::Variable : Role::None;
  case DW_TAG_base_type:
  case DW_TAG_imported_module:
  case DW_TAG_imported_declaration:
  case DW_TAG_imported_unit:
    return Role::Always;
  default:
    return Role::None;
  }
}

NodeKind kindOf(const Abbreviation &abbreviation, ParentKind parent) {
  auto tag = Tag(abbreviation.tag);
  if (parent != InClass && (tag == DW_TAG_namespace || tag == DW_TAG_module || isUnitType(tag)))
    return NodeKind::Scope;
  if (parent != InUnsharedScope && isClassTag(tag))
    return NodeKind::Class;
  if (parent != InClass)
    return NodeKind::Subtree;
  if (isTemplateParameterTag(tag))
    return NodeKind::TemplateParameter;
  if (tag == DW_TAG_subprogram && abbreviation.has(IsDeclaration))
    return isVirtualInEveryCopy(abbreviation) ? NodeKind::VirtualMethod : NodeKind::Method;
  // `using Base::f` goes with its class as a method does, and is no part of the layout.
  if (tag == DW_TAG_imported_declaration)
    return NodeKind::Method;
  bool isStaticMember = tag == DW_TAG_member && abbreviation.has(IsDeclaration);
  // Swift puts a class's private members in a namespace.
  bool isNested = abbreviation.has(IsType) || tag == DW_TAG_subprogram || tag == DW_TAG_variable ||
                  tag == DW_TAG_namespace;
  return isStaticMember || isNested ? NodeKind::Subtree : NodeKind::Field;
}

ScanRule ruleFor(const Abbreviation &input) {
  return {input.leading,
          input.hasChildren,
          input.has(HasLocationList),
          roleOf(input),
          {kindOf(input, InUnsharedScope), kindOf(input, InSharedScope), kindOf(input, InClass)},
          uint8_t(input.strides.size()),
          input.strides.data()};
}

ScanRule backtraceRuleFor(const Abbreviation &input, std::deque<Abbreviation> &standIns) {
  std::vector<AttributeSpec> specs = input.attributes;
  // A value that is dropped passes for a DW_AT_sibling, which everything steps over.
  for (AttributeSpec &spec : specs)
    if (!isBacktraceAttribute(input.tag, spec))
      spec.name = DW_AT_sibling;
  ScanRule rule = ruleFor(standIns.emplace_back(input.tag, input.hasChildren, specs));
  if (!isCode(rule.role) && input.tag != DW_TAG_imported_unit)
    rule.role = Role::None;
  if (isQualifyingTag(input.tag))
    rule.kindIn.fill(NodeKind::Scope);
  return rule;
}

/// Returns the value's size, and whether it is an expression that may name a DIE.
[[gnu::noinline]] std::pair<uint64_t, bool>
scanOtherValue(const Unit &unit, const AttributeSpec &spec, uint32_t offset, Outline &outline) {
  Cursor cursor = unit.cursorAt(InputOffset(offset));
  Value value = readValue(cursor, spec);
  if (spec.isReference())
    outline.references.add(unit.findTarget(value).value_or(Outline::outOfBounds));
  return {cursor.offset() - offset,
          spec.kind == ValueKind::Expression && !isPlainExpression(value.block())};
}

/// All of it is inlined into scan(), so that the cursor stays in registers.
class Scanner {
public:
  Scanner(std::span<const ScanRule> rules, const InputOptions &options, Outline &outline)
      : unit(*outline.graph->input), rules(rules), outline(outline), nodes(outline.nodes),
        cursor(unit.cursorAt(unit.firstDie)), unitBegin(unit.begin.value), unitSize(unit.size()),
        rulesByCode(rules.data() + unit.abbreviations->firstNumber()),
        denseCodes(unit.abbreviations->denseCount()),
        inScope(outline.graph->family == Family::Unshared ? InUnsharedScope : InSharedScope),
        wantsVariablesInFunctions(options.keepsFunctionForStatic) {}

  /// Returns what follows the last DIE.
  [[gnu::always_inline]] Cursor scan() {
    NodeIndex parent = noNode;
    ParentKind parentKind = inScope;
    NodeIndex count = 0;
    do {
      InputOffset offset(cursor.offset());
      const ScanRule *rule = readCode();
      if (!rule) {
        nodes[parent].end = count;
        parent = nodes[parent].parent;
        parentKind = parent == noNode ? inScope : parentKindOf(nodes[parent].kind);
        continue;
      }
      NodeIndex node = count++;
      NodeKind kind = rule->kindIn[parentKind];
      nodes.add({offset, parent, count, uint32_t(outline.references.size()),
                 uint32_t(outline.expressionHolders.size()), kind});
      outline.dies.append(offset, /*isNumbered=*/true, count);
      if (rule->role != Role::None)
        outline.rootCandidates.add({offset, node, rule->role, false});
      scanValues(offset, *rule);
      if (rule->hasChildren && (kind == NodeKind::Scope || kind == NodeKind::Class)) {
        parent = node;
        parentKind = parentKindOf(kind);
      } else if (rule->hasChildren) {
        scanDescendants(node, isCode(rule->role));
      }
    } while (parent != noNode);
    return cursor;
  }

private:
  ParentKind parentKindOf(NodeKind kind) const {
    return kind == NodeKind::Class ? InClass : inScope;
  }

  [[gnu::always_inline]] void scanDescendants(NodeIndex node, bool isFunction) {
    constexpr uint32_t noFunction = UINT32_MAX;
    // Of the outermost function that is open.
    uint32_t functionDepth = isFunction ? 0 : noFunction;
    for (uint32_t depth = 1; depth > 0;) {
      InputOffset offset(cursor.offset());
      const ScanRule *rule = readCode();
      if (!rule) {
        functionDepth = --depth == functionDepth ? noFunction : functionDepth;
        continue;
      }
      outline.dies.append(offset, /*isNumbered=*/false, node + 1);
      bool isInFunction = functionDepth != noFunction;
      scanValues(offset, *rule);
      if (rule->role != Role::None && (!isInFunction || mayBeRootInFunction(rule->role, offset)))
          [[unlikely]] {
        outline.rootCandidates.add({offset, node, rule->role, isInFunction});
        if (!isInFunction && rule->hasChildren && isCode(rule->role))
          functionDepth = depth;
      }
      depth += rule->hasChildren;
    }
  }

  /// A variable can have an address only if it has just been listed for its expression.
  bool mayBeRootInFunction(Role role, InputOffset die) const {
    if (role != Role::Variable)
      return role != Role::Label;
    return wantsVariablesInFunctions && !outline.expressionHolders.empty() &&
           outline.expressionHolders.back() == die;
  }

  /// As Unit::readCode().
  [[gnu::always_inline]] const ScanRule *readCode() {
    uint64_t code = cursor.atEnd() ? 0 : cursor.uleb();
    if (code == 0)
      return nullptr;
    if (code <= denseCodes) [[likely]]
      return &rulesByCode[code - 1];
    return &rules[unit.abbreviationFor(code, cursor.offset()).number];
  }

  [[gnu::always_inline]] void scanValues(InputOffset die, const ScanRule &rule) {
    scanFixedValues(rule.leading);
    bool mayNameDies = rule.hasLocationList;
    for (const Stride &stride : std::span(rule.strides, rule.strideCount)) {
      if (stride.kind == Stride::Uleb) {
        cursor.uleb();
      } else if (stride.kind == Stride::Exprloc) {
        mayNameDies |= !isPlainExpression(cursor.bytes(cursor.uleb()));
      } else if (stride.kind == Stride::Other) [[unlikely]] {
        auto [size, mayName] = scanOtherValue(unit, *stride.spec, cursor.offset(), outline);
        cursor.skip(size);
        mayNameDies |= mayName;
      }
      scanFixedValues(stride.after);
    }
    if (mayNameDies)
      outline.expressionHolders.add(die);
  }

  [[gnu::always_inline]] void scanFixedValues(const FixedValues &values) {
    cursor.skip(values.size);
    auto inUnit = load<uint32_t>(cursor.position() - values.referenceFromEnd);
    outline.references.addIf(values.hasReference, inUnit < unitSize
                                                      ? InputOffset(unitBegin + inUnit)
                                                      : Outline::outOfBounds);
  }

  const Unit &unit;
  std::span<const ScanRule> rules;
  Outline &outline;
  List<Outline::Node> &nodes;
  Cursor cursor;
  uint32_t unitBegin;
  uint32_t unitSize;
  const ScanRule *rulesByCode;
  uint32_t denseCodes;
  ParentKind inScope;
  bool wantsVariablesInFunctions;
};

void findImportedFields(Outline &outline) {
  for (const Outline::RootCandidate &import : outline.rootCandidates)
    if (outline.nodes[import.node].offset == import.die && import.role == Role::Always &&
        outline.nodes[import.node].kind == NodeKind::Method)
      for (InputOffset target : outline.referencesOf(import.node))
        if (auto found = outline.dies.find(target);
            found && found->isNumbered && outline.nodes[found->number].kind == NodeKind::Field)
          outline.nodes[found->number].kind = NodeKind::ImportedField;
}

[[gnu::noinline]] void scanReadable(std::span<const ScanRule> rules, const InputOptions &options,
                                    Outline &outline) {
  const Unit &unit = *outline.graph->input;
  outline.nodes.clear();
  outline.references.clear();
  outline.expressionHolders.clear();
  outline.rootCandidates.clear();
  outline.dies.reset(unit.begin, unit.end);

  Cursor rest = Scanner(rules, options, outline).scan();
  outline.nodes.add({unit.end, noNode, 0, uint32_t(outline.references.size()),
                     uint32_t(outline.expressionHolders.size()), NodeKind::Subtree});
  assert((outline.size() == 0 || outline.nodes[0].end == outline.size()) &&
         "every node lies in the unit's own");
  findImportedFields(outline);
  outline.marks.resetTo(outline.nodes.size());
  std::ranges::transform(outline.nodes, outline.marks.begin(), [](const Outline::Node &node) {
    return isPartOfClass(node.kind) ? Outline::IsPartOfClass : 0;
  });
  outline.keyStates.assign(outline.nodes.size(), Outline::KeyState::Unknown);
  outline.keys.resetTo(outline.nodes.size());
  if (uint64_t end = rest.offset(); llvm::any_of(rest.bytes(rest.remaining()), std::identity()))
    outline.graph->warn(WarningId::DamagedUnit,
                        Twine(unit.sections->info.name)
                            .concat(" at " + hex(end) + ": data follows the unit's last DIE")
                            .str(),
                        "the rest of the unit is left out");
}

InputOffset endOfSoundDies(const Unit &unit) {
  InputOffset end = unit.firstDie;
  try {
    return unit.forEachInSubtree(
        end, [&](const Abbreviation &die, Cursor &cursor, uint32_t, InputOffset) {
          die.skip(cursor);
          end = InputOffset(cursor.offset());
        });
  } catch (const Error &) {
    return end;
  }
}

} // namespace

std::vector<NodeIndex> Outline::boundsOfShards(uint64_t bytes) const {
  std::vector<NodeIndex> bounds{0};
  while (bounds.back() < size()) {
    uint64_t end = nodes[bounds.back()].offset.value + bytes;
    auto isWithin = [&](const Node &node) { return node.offset.value < end; };
    NodeIndex node = std::partition_point(nodes.begin(), &nodes.back(), isWithin) - nodes.begin();
    while (node < size() && nodes[nodes[node].parent].kind != NodeKind::Scope)
      node = nodes[nodes[node].parent].end;
    bounds.push_back(node);
  }
  return bounds;
}

ScanRules scanRulesFor(const DebugInfo &info, Policy policy) {
  ScanRules rules;
  rules.byNumber.reserve(info.abbreviations().size());
  for (const Abbreviation &input : info.abbreviations())
    rules.byNumber.push_back(policy.keepsData ? ruleFor(input)
                                              : backtraceRuleFor(input, rules.standIns));
  return rules;
}

void scanUnit(const ScanRules &rules, const InputOptions &options, Outline &outline) {
  try {
    scanReadable(rules.byNumber, options, outline);
  } catch (const Error &error) {
    UnitGraph &graph = *outline.graph;
    graph.warn(WarningId::DamagedUnit, error.what(), "the rest of the unit is left out");
    graph.input->readableEnd = endOfSoundDies(*graph.input);
    scanReadable(rules.byNumber, options, outline);
  }
}

} // namespace dsymkit
