#include "index/EntryCollector.h"

#include "index/NameHash.h"
#include "index/Spellings.h"

namespace dsymkit {
namespace {

bool isCodeOrData(uint16_t tag) {
  return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_variable ||
         tag == DW_TAG_constant || tag == DW_TAG_label || tag == DW_TAG_entry_point;
}

bool isIndexedType(uint16_t tag) { return isType(Tag(tag)) || tag == DW_TAG_template_alias; }

} // namespace

void EntryCollector::reset(Accelerator kind, const DebugInfo &debugInfo, UnitStrings &unitStrings) {
  accelerator = kind;
  info = &debugInfo;
  strings = &unitStrings;
  collected.entries.clear();
  collected.names.clear();
  collected.strings.clear();
  namesByString.clear();

  qualifiedHashes.reset(debugInfo);
  originNumbers.reset();
  originSpellings.clear();
}

CollectedEntries EntryCollector::finish() {
  // Many names have left the cache since they were first read, so they are hashed in one sweep.
  constexpr size_t prefetchDistance = 8;
  const List<StringId> &ids = collected.strings;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (i + prefetchDistance < ids.size())
      prefetchText(strings->text(ids[i + prefetchDistance]).data());
    collected.names.add({{}, hashName(strings->text(ids[i]), accelerator)});
  }
  return {collected.entries.handOver(), collected.names.handOver(), collected.strings.handOver()};
}

void DieSummary::note(uint16_t attribute, uint64_t number, StringId string) {
  if (attribute == DW_AT_name)
    name = string;
  else if (attribute == DW_AT_linkage_name || attribute == DW_AT_MIPS_linkage_name)
    linkageName = string;
  else if (attribute == DW_AT_APPLE_runtime_class)
    runtimeClass = number;
  isCompleteObjCType |= attribute == DW_AT_APPLE_objc_complete_type;
  isDeclaration |= attribute == DW_AT_declaration;
  hasConstValue |= attribute == DW_AT_const_value;
}

IndexScope EntryCollector::addCandidate(const Die &die, UnitOffset offset, DieStatus status,
                                        IndexScope parent) {
  uint16_t tag = die.tag();
  bool isApple = accelerator == Accelerator::Apple;
  if (isIndexedType(tag)) {
    DieSummary type{.tag = tag, .isDeclaration = status.isDeclaration};
    if (die.has(HasName | HasOrigin)) {
      Names names = namesFor(die);
      type.name = names.name;
      type.linkageName = names.linkageName;
    }
    if (die.has(HasRuntimeClass)) {
      type.runtimeClass = die.find(DW_AT_APPLE_runtime_class, ValueKind::Constant).number;
      type.isCompleteObjCType = bool(die.find(DW_AT_APPLE_objc_complete_type, ValueKind::Constant));
    }
    if (isApple && (die.has(HasOrigin) || parent.qualifier.state == Qualifier::Unknown))
      parent.qualifier = qualifiedHashes.around(die);
    return addType(type, offset, parent);
  }

  IndexScope scope =
      addEntries(spellingsOf(die, status), tag, offset, status.isDeclaration, parent);
  if (isApple && tag == DW_TAG_namespace && !die.has(HasOrigin))
    scope.qualifier =
        parent.qualifier.inside(die.has(HasName) ? die.text(DW_AT_name) : anonymousNamespace);
  else if (tag == DW_TAG_module || isUnitType(Tag(tag)))
    scope.qualifier = {};
  return scope;
}

IndexScope EntryCollector::addGrafted(const DieSummary &die, UnitOffset offset, IndexScope parent) {
  if (accelerator == Accelerator::None)
    return {};
  if (isIndexedType(die.tag))
    return addType(die, offset, parent);
  spellings.clear();
  if (die.tag == DW_TAG_variable && die.hasConstValue)
    spellNames({die.name, die.linkageName});
  return addEntries(spellings, die.tag, offset, die.isDeclaration, parent);
}

IndexScope EntryCollector::addType(const DieSummary &type, UnitOffset offset, IndexScope parent) {
  spellings.clear();
  if (!type.isDeclaration)
    spell(AppleTable::Types, type.name);
  // Swift's debugger looks types up by their mangled names.
  if (!spellings.empty() && type.runtimeClass == DW_LANG_Swift && type.linkageName != noString &&
      !strings->equal(type.name, type.linkageName))
    spell(AppleTable::Types, type.linkageName);
  IndexScope scope = addEntries(spellings, type.tag, offset, type.isDeclaration, parent);
  if (accelerator != Accelerator::Apple)
    return scope;

  StringRef name = type.name == noString ? StringRef() : strings->text(type.name);
  scope.qualifier = parent.qualifier.inside(name);
  for (size_t i = 0; i < spellings.size(); ++i) {
    IndexEntry &entry = collected.entries[scope.entry + i];
    entry.qualifiedNameHash =
        i == 0 ? parent.qualifier.hashOfType(name) : llvm::djbHash(strings->text(type.linkageName));
    entry.isObjCImplementation =
        type.isCompleteObjCType &&
        (type.runtimeClass == DW_LANG_ObjC || type.runtimeClass == DW_LANG_ObjC_plus_plus);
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

bool EntryCollector::spellNames(Names names) {
  auto [name, linkageName] = names;
  spell(AppleTable::Names, name);
  bool isMangled =
      linkageName != noString && (name == noString || !strings->equal(name, linkageName));
  if (isMangled)
    spell(AppleTable::Names, linkageName);
  return isMangled;
}

void EntryCollector::spellCode(const Die &die) {
  Names names = namesFor(die);
  bool isMangled = spellNames(names);
  if (names.name == noString)
    return;

  StringRef text = strings->text(names.name);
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
  }
  spellings.push_back({namesByString[name], table});
}

EntryCollector::Names EntryCollector::namesFor(const Die &die) {
  DieNames names = namesOf(*info, die);
  StringId name = strings->add(names.name);
  return {name, strings->add(names.linkageName)};
}

} // namespace dsymkit
