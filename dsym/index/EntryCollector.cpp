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

IndexScope EntryCollector::addCandidate(const Die &die, UnitOffset offset, DieStatus status,
                                        IndexScope parent) {
  std::span<const Spelling> found = spellingsOf(die, status);
  uint32_t first = collected.entries.size();
  for (const Spelling &spelling : found) {
    IndexEntry &entry = collected.entries.add();
    entry.name = spelling.name;
    entry.die = offset;
    entry.parent = parent.entry;
    entry.tag = die.tag();
    entry.table = spelling.table;
    if (spelling.table == AppleTable::Types && accelerator == Accelerator::Apple)
      describeType(die, entry);
  }
  if (status.isDeclaration)
    return {IndexEntry::unstatedParent};
  return {found.empty() ? IndexEntry::unindexedParent : first};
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
  } else if (die.has(HasName | HasOrigin) && !status.isDeclaration && isIndexedType(tag)) {
    spellType(die);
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

void EntryCollector::spellType(const Die &die) {
  auto [name, linkageName] = namesFor(die);
  spell(AppleTable::Types, name);
  if (die.unit->language == DW_LANG_Swift && linkageName != noString &&
      (name == noString || !strings->equal(name, linkageName)))
    spell(AppleTable::Types, linkageName);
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

void EntryCollector::describeType(const Die &die, IndexEntry &entry) {
  entry.qualifiedNameHash = qualifiedHashes.ofType(die);
  uint64_t runtime = die.find(DW_AT_APPLE_runtime_class, ValueKind::Constant).number;
  entry.isObjCImplementation = (runtime == DW_LANG_ObjC || runtime == DW_LANG_ObjC_plus_plus) &&
                               die.find(DW_AT_APPLE_objc_complete_type, ValueKind::Constant);
}

EntryCollector::Names EntryCollector::namesFor(const Die &die) {
  DieNames names = namesOf(*info, die);
  StringId name = strings->add(names.name);
  return {name, strings->add(names.linkageName)};
}

} // namespace dsymkit
