#include "index/EntryCollector.h"

#include "index/NameHash.h"
#include "index/Spellings.h"

namespace dsymkit {
namespace {

bool isCodeOrData(uint16_t tag) {
  return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_variable ||
         tag == DW_TAG_constant || tag == DW_TAG_label || tag == DW_TAG_entry_point;
}

} // namespace

void EntryCollector::reset(Accelerator kind, const DebugInfo &debugInfo, UnitStrings &unitStrings) {
  accelerator = kind;
  info = &debugInfo;
  strings = &unitStrings;
  collected.entries.clear();
  collected.names.clear();
  collected.strings.clear();
  namesByString.clear();

  qualifiedHashes.reset(debugInfo, unitStrings.prefixMap);
  originNumbers.reset();
  originSpellings.clear();
}

CollectedEntries EntryCollector::finish() {
  // Many names have left the cache since they were first read, so they are hashed in one sweep.
  constexpr size_t prefetchDistance = 8;
  const List<StringId> &ids = collected.strings;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (i + prefetchDistance < ids.size() && ids[i + prefetchDistance] != noString)
      prefetchText(strings->text(ids[i + prefetchDistance]).data());
    if (ids[i] != noString)
      collected.names[i].hash = hashName(strings->text(ids[i]), accelerator);
  }
  return {collected.entries.handOver(), collected.names.handOver(), collected.strings.handOver()};
}

void EntryCollector::addMoved(IndexEntry entry, IndexName name) {
  entry.name = collected.names.size();
  collected.entries.add(entry);
  collected.names.add(name);
  collected.strings.add(noString);
}

Qualifier EntryCollector::qualifierInside(const Die &scope, Qualifier outer) const {
  if (scope.tag() == DW_TAG_module || isUnitType(Tag(scope.tag())))
    return {};
  if (scope.has(HasOrigin))
    return {0, Qualifier::Unknown};
  return qualifiedHashes.inside(scope, outer);
}

IndexScope EntryCollector::addCandidate(const Die &die, UnitOffset offset, DieStatus status,
                                        IndexScope parent) {
  uint16_t tag = die.tag();
  if (die.has(IsType))
    return addType(die, offset, status.isDeclaration, parent);
  IndexScope scope =
      addEntries(spellingsOf(die, status), tag, offset, status.isDeclaration, parent);
  if (accelerator == Accelerator::Apple &&
      (tag == DW_TAG_namespace || tag == DW_TAG_module || isUnitType(Tag(tag))))
    scope.qualifier = qualifierInside(die, parent.qualifier);
  return scope;
}

IndexScope EntryCollector::addType(const Die &die, UnitOffset offset, bool isDeclaration,
                                   IndexScope parent) {
  auto [name, linkageName] = die.has(HasName | HasOrigin) ? namesFor(die) : Names();
  uint64_t runtimeClass = die.has(HasRuntimeClass)
                              ? die.find(DW_AT_APPLE_runtime_class, ValueKind::Constant).number
                              : 0;
  bool isApple = accelerator == Accelerator::Apple;
  if (isApple && (die.has(HasOrigin) || parent.qualifier.state == Qualifier::Unknown))
    parent.qualifier = qualifiedHashes.around(die);

  spellings.clear();
  if (!isDeclaration)
    spell(AppleTable::Types, name);
  // Swift's debugger looks types up by their mangled names.
  if (!spellings.empty() && runtimeClass == DW_LANG_Swift && linkageName != noString &&
      !strings->equal(name, linkageName))
    spell(AppleTable::Types, linkageName);
  IndexScope scope = addEntries(spellings, die.tag(), offset, isDeclaration, parent);
  if (!isApple)
    return scope;

  StringRef text = name == noString ? StringRef() : strings->text(name);
  scope.qualifier = parent.qualifier.inside(text);
  for (size_t i = 0; i < spellings.size(); ++i) {
    IndexEntry &entry = collected.entries[scope.entry + i];
    entry.qualifiedNameHash = i == 0 ? parent.qualifier.hashOfType(text)
                                     : hashName(strings->text(linkageName), accelerator);
    entry.isObjCImplementation =
        (runtimeClass == DW_LANG_ObjC || runtimeClass == DW_LANG_ObjC_plus_plus) &&
        die.isSet(DW_AT_APPLE_objc_complete_type);
  }
  return scope;
}

IndexScope EntryCollector::addEntries(std::span<const Spelling> found, uint16_t tag,
                                      UnitOffset offset, bool isDeclaration, IndexScope parent) {
  uint32_t first = found.empty() ? IndexEntry::unindexedParent : collected.entries.size();
  for (const Spelling &spelling : found) {
    IndexEntry &entry = collected.entries.add();
    entry.name = spelling.name;
    entry.die = offset;
    entry.parent = parent.entry;
    entry.tag = tag;
    entry.table = spelling.table;
  }
  return {isDeclaration ? IndexEntry::unstatedParent : first, {0, Qualifier::Unknown}};
}

std::span<const EntryCollector::Spelling> EntryCollector::spellingsOf(const Die &die,
                                                                      DieStatus status) {
  uint16_t tag = die.tag();
  spellings.clear();
  if (isCodeOrData(tag)) {
    if (status.isLive && tag == DW_TAG_inlined_subroutine)
      return spellingsOfInlined(die);
    if (status.isLive)
      spellCode(die);
  } else if (tag == DW_TAG_namespace) {
    StringId name = namesFor(die).name;
    spell(AppleTable::Namespaces, name == noString ? strings->addView(anonymousNamespace) : name);
  } else if (tag == DW_TAG_imported_declaration) {
    if (die.has(HasName))
      spell(AppleTable::Namespaces, namesFor(die).name);
  }
  return spellings;
}

std::span<const EntryCollector::Spelling> EntryCollector::spellingsOfInlined(const Die &die) {
  Value origin = die.find(DW_AT_abstract_origin, ValueKind::Reference);
  if (!origin || die.has(HasName | HasLinkageName)) {
    spellCode(die);
    return spellings;
  }
  return originSpellings[originNumbers.findOrAdd(die.unit->target(origin).value, [&] {
    spellCode(die);
    originSpellings.emplace_back(spellings.begin(), spellings.end());
    return originSpellings.size() - 1;
  })];
}

void EntryCollector::spellCode(const Die &die) {
  auto [name, linkageName] = namesFor(die);
  spell(AppleTable::Names, name);
  bool isMangled =
      linkageName != noString && (name == noString || !strings->equal(name, linkageName));
  if (isMangled)
    spell(AppleTable::Names, linkageName);
  if (name == noString)
    return;

  StringRef text = strings->text(name);
  if (isMangled && die.tag() == DW_TAG_subprogram)
    if (StringRef bare = withoutTemplateArguments(text); !bare.empty())
      spell(AppleTable::Names, strings->addView(bare));
  if (auto method = splitObjCMethodName(text)) {
    spell(AppleTable::Names, strings->addView(method->selector));
    if (!method->bareClass.empty())
      spell(AppleTable::Names, strings->addCopy(method->methodWithoutCategory));
    if (accelerator == Accelerator::Apple)
      for (StringRef owner : {method->classWithCategory, method->bareClass})
        spell(AppleTable::ObjC, strings->addView(owner));
  }
}

void EntryCollector::spell(AppleTable table, StringId name) {
  if (name == noString)
    return;
  if (name >= namesByString.size())
    namesByString.resize(2 * strings->size(), noName);
  if (namesByString[name] == noName) {
    if (strings->text(name).empty())
      return;
    namesByString[name] = collected.strings.size();
    collected.strings.add(name);
    collected.names.add();
  }
  spellings.push_back({namesByString[name], table});
}

EntryCollector::Names EntryCollector::namesFor(const Die &die) {
  DieNames names = namesOf(*info, die);
  StringId name = strings->add(names.name);
  return {name, strings->add(names.linkageName)};
}

} // namespace dsymkit
