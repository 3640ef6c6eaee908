#include "select/Mark.h"

#include "dwarf/Lists.h"
#include "input/Modules.h"
#include "support/Sort.h"

namespace dsymkit {
namespace {

/// Why the search for roots has to look at a DIE.
enum class Role : uint8_t { None, Function, Label, Variable, Always };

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

/// Where a DIE's references are. Most DIEs have nothing else to follow, and have them at fixed
/// offsets, so they need no decoding.
struct Shortcut {
  bool applies = true;
  uint8_t count = 0;
  std::array<uint8_t, 2> offsets{};
};

Shortcut shortcutFor(const Abbreviation &abbreviation) {
  Shortcut shortcut;
  size_t offset = 0;
  for (auto [number, spec] : llvm::enumerate(abbreviation.attributes)) {
    if (spec.kind == ValueKind::Expression || spec.kind == ValueKind::SectionOffset)
      return {false};
    if (spec.kind == ValueKind::Reference && spec.name != DW_AT_sibling) {
      if (spec.form != DW_FORM_ref4 || number >= abbreviation.fixedCount || offset > UINT8_MAX ||
          shortcut.count == shortcut.offsets.size())
        return {false};
      shortcut.offsets[shortcut.count++] = offset;
    }
    offset += spec.size;
  }
  return shortcut;
}

class Marker {
public:
  Marker(const InputObject &object, const InputOptions &options, Marks &marks)
      : object(object), info(*object.info), options(options), marks(marks), tree(marks.tree),
        locator(object), unit(&info.units().front()) {
    for (const Abbreviation *abbreviation : marks.abbreviations) {
      roles.push_back(roleOf(*abbreviation));
      shortcuts.push_back(shortcutFor(*abbreviation));
    }
  }

  void findRoots(const Unit &searched, CodeMap &code);
  void keepEverything(const Unit &module);
  void followReferences();
  bool foundLiveAddress() const { return hasLiveAddress; }

private:
  bool isRootVariable(const Die &die, bool isInFunction);
  void addRoot(DieIndex die) {
    marks.roots.push_back(die);
    keep(die);
  }
  void keep(DieIndex die) {
    if (!marks.isKept[die])
      keepWithAncestors(die);
  }
  [[gnu::noinline]] void keepWithAncestors(DieIndex die);
  void prefetchAfter(size_t entry) const;
  void followFrom(DieIndex die);
  void followValues(DieIndex die);
  void followExpression(DieIndex from, Bytes expression);
  void follow(DieIndex from, InputOffset target, bool needsThisCopy);

  const InputObject &object;
  const DebugInfo &info;
  const InputOptions &options;
  Marks &marks;
  const DieTree &tree;
  CodeLocator locator;
  const Unit *unit;
  std::vector<Role> roles;
  std::vector<Shortcut> shortcuts;
  std::vector<DieIndex> path;
  bool hasLiveAddress = false;
};

void Marker::findRoots(const Unit &searched, CodeMap &code) {
  DieIndex root = tree.find(searched.firstDie);
  DieIndex functionEnd = 0;
  DieIndex liveFunctionEnd = 0;
  for (DieIndex die = root, end = tree[root].end; die < end; ++die) {
    Role role = roles[tree[die].abbreviation];
    if (role == Role::None) [[likely]]
      continue;
    bool isInFunction = die < functionEnd;
    if (role == Role::Always) {
      // An import in a dead function is no root, but the types that it names are worth having.
      if (isInFunction)
        keep(die);
      else
        addRoot(die);
    } else if (role == Role::Variable) {
      bool mayBeRoot = !isInFunction || (options.keepsFunctionForStatic && die >= liveFunctionEnd);
      if (mayBeRoot && isRootVariable(searched.dieAt(tree[die].offset), isInFunction))
        addRoot(die);
    } else if (role == Role::Function || !isInFunction) {
      functionEnd = std::max(functionEnd, tree[die].end);
      if (marks.abbreviationOf(die).has(HasLowPc | HasRanges) &&
          locator.addLiveCode(searched.dieAt(tree[die].offset), code)) {
        hasLiveAddress = true;
        liveFunctionEnd = std::max(liveFunctionEnd, tree[die].end);
        addRoot(die);
      }
    }
  }
  code.finish();
}

bool Marker::isRootVariable(const Die &die, bool isInFunction) {
  if (die.has(HasLocationExpression) &&
      object.addresses.useIn(die.find(DW_AT_location, ValueKind::Expression).block(), *die.unit) ==
          AddressUse::Live) {
    hasLiveAddress = true;
    return true;
  }
  return !isInFunction && die.has(HasConstValue);
}

void Marker::keepEverything(const Unit &module) {
  DieIndex root = tree.find(module.firstDie);
  for (DieIndex die = root; die < tree[root].end; ++die)
    addRoot(die);
}

void Marker::keepWithAncestors(DieIndex die) {
  path.clear();
  for (; die != noDie && !marks.isKept[die]; die = tree[die].parent)
    path.push_back(die);
  for (DieIndex step : llvm::reverse(path)) {
    bool isScope = isScopeTag(marks.abbreviationOf(step).tag);
    marks.entries.push_back({step, isScope});
    std::fill_n(&marks.isKept[step], isScope ? 1 : tree[step].end - step, true);
    if (!isScope)
      break;
  }
}

/// Entries lie anywhere in the object, and it takes an entry's node to find its bytes.
void Marker::prefetchAfter(size_t entry) const {
  constexpr size_t distance = 4;
  if (entry + 2 * distance >= marks.entries.size())
    return;
  __builtin_prefetch(&tree[marks.entries[entry + 2 * distance].die]);
  __builtin_prefetch(
      &info.sections().info.bytes[tree[marks.entries[entry + distance].die].offset.value]);
}

void Marker::followReferences() {
  // NOLINTNEXTLINE(modernize-loop-convert): following a reference appends entries.
  for (size_t next = 0; next < marks.entries.size(); ++next) {
    prefetchAfter(next);
    DieIndex first = marks.entries[next].die;
    DieIndex end = marks.entries[next].isScope ? first + 1 : tree[first].end;
    unit = &info.unitAt(tree[first].offset, *unit);
    marks.entries[next].firstReference = marks.references.size();
    for (DieIndex die = first; die < end; ++die)
      followFrom(die);
    marks.entries[next].endReference = marks.references.size();
    // A loop of its own, so that the cache misses of the lookups above overlap.
    for (size_t i = marks.entries[next].firstReference; i < marks.references.size(); ++i)
      keep(marks.references[i].to);
  }
}

void Marker::followFrom(DieIndex die) {
  static constexpr AttributeSpec reference{.form = DW_FORM_ref4};
  Shortcut shortcut = shortcuts[tree[die].abbreviation];
  if (!shortcut.applies)
    return followValues(die);
  if (shortcut.count == 0)
    return;
  Cursor cursor = unit->cursorAt(tree[die].offset);
  cursor.uleb();
  for (unsigned i = 0; i < shortcut.count; ++i) {
    const uint8_t *at = cursor.position() + shortcut.offsets[i];
    follow(die, unit->target({&reference, load<uint32_t>(at), at}), false);
  }
}

void Marker::followValues(DieIndex die) {
  unit->dieAt(tree[die].offset).forEachValue([&](const Value &value) {
    const AttributeSpec &spec = *value.spec;
    if (spec.kind == ValueKind::Reference) {
      if (spec.name != DW_AT_sibling)
        follow(die, unit->target(value), false);
    } else if (spec.kind == ValueKind::Expression) {
      followExpression(die, value.block());
    } else if (spec.kind == ValueKind::SectionOffset && mayHoldLocationList(spec.name)) {
      ListReader list(*unit, value, ListKind::Locations);
      for (ListEntry entry; list.next(entry);)
        followExpression(die, entry.expression);
    }
  });
}

void Marker::followExpression(DieIndex from, Bytes expression) {
  if (isPlainExpression(expression))
    return;
  forEachNestedOperation(expression, unit->encoding, [&](const Operation &operation) {
    if (auto target = dieIn(operation, *unit))
      follow(from, *target, true);
  });
}

void Marker::follow(DieIndex from, InputOffset target, bool needsThisCopy) {
  DieIndex to = tree.find(target);
  if (to == noDie) [[unlikely]]
    unit->rejectDie(tree[from].offset, "a reference leads to no DIE");
  marks.references.push_back({from, to, needsThisCopy});
}

} // namespace

std::vector<CodeMap> markReachable(const InputObject &object, const InputOptions &options,
                                   Marks &marks) {
  std::span<const Unit> units = object.info->units();
  marks.tree.scan(units);
  marks.abbreviations.clear();
  for (const Abbreviation &abbreviation : object.info->abbreviations())
    marks.abbreviations.push_back(&abbreviation);
  marks.isKept.assign(marks.tree.size(), false);
  marks.entries.clear();
  marks.references.clear();
  marks.roots.clear();

  Marker marker(object, options, marks);
  std::vector<CodeMap> code(units.size());
  for (const Unit &unit : units) {
    if (!isUnitType(Tag(unit.root().tag())))
      unit.rejectDie(unit.firstDie, "the first DIE is not a unit");
    if (!object.isModule)
      marker.findRoots(unit, code[object.info->numberOf(unit)]);
    else if (!isModuleSkeleton(unit))
      marker.keepEverything(unit);
  }
  if (!object.isModule && !marker.foundLiveAddress()) {
    marks.entries.clear();
    marks.roots.clear();
  }
  marker.followReferences();
  sortByKey(std::span(marks.entries), [](const Marks::Entry &entry) { return entry.die; });
  return code;
}

} // namespace dsymkit
