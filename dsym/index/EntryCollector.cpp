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
  hashes.clear();
  qualifiedHashes.reset(debugInfo);
  originNumbers.reset();
  originNames.clear();
}

IndexScope EntryCollector::addCandidate(const Die &die, UnitOffset offset, DieStatus status,
                                        const IndexScope &parent) {
  uint16_t tag = die.tag();
  IndexScope scope;

  IndexEntry entry;
  entry.die = offset;
  entry.tag = tag;
  entry.parent = parent.entry;

  size_t first = collected.entries.size();
  if (isCodeOrData(tag)) {
    if (status.isLive)
      addCode(die, entry);
  } else if (tag == DW_TAG_namespace) {
    StringId name = namesFor(die).name;
    addEntry(entry, AppleTable::Namespaces,
             name == noString ? strings->addView(anonymousNamespace) : name);
  } else if (tag == DW_TAG_imported_declaration) {
    if (die.has(HasName))
      addEntry(entry, AppleTable::Namespaces, namesFor(die).name);
  } else if (die.has(HasName | HasOrigin) && !status.isDeclaration && isIndexedType(tag)) {
    addType(die, entry);
  }

  if (status.isDeclaration)
    scope.entry = IndexEntry::unstatedParent;
  else if (collected.entries.size() > first)
    scope.entry = first;
  return scope;
}

void EntryCollector::addCode(const Die &die, IndexEntry entry) {
  auto [name, linkageName] = namesFor(die);
  addEntry(entry, AppleTable::Names, name);
  bool isMangled =
      linkageName != noString && (name == noString || !strings->equal(name, linkageName));
  if (isMangled)
    addEntry(entry, AppleTable::Names, linkageName);
  if (name == noString)
    return;

  StringRef text = strings->text(name);
  if (isMangled && die.tag() == DW_TAG_subprogram)
    if (StringRef bare = withoutTemplateArguments(text); !bare.empty())
      addEntry(entry, AppleTable::Names, strings->addView(bare));
  if (auto method = splitObjCMethodName(text)) {
    addEntry(entry, AppleTable::Names, strings->addView(method->selector));
    if (!method->bareClass.empty())
      addEntry(entry, AppleTable::Names, strings->addCopy(method->methodWithoutCategory));
    if (accelerator == Accelerator::Apple)
      for (StringRef owner : {method->classWithCategory, method->bareClass})
        addEntry(entry, AppleTable::ObjC, strings->addView(owner));
  }
}

void EntryCollector::addType(const Die &die, IndexEntry entry) {
  auto [name, linkageName] = namesFor(die);
  if (accelerator == Accelerator::Apple && name != noString) {
    entry.qualifiedNameHash = qualifiedHashes.ofType(die);
    uint64_t runtime = die.find(DW_AT_APPLE_runtime_class, ValueKind::Constant).number;
    entry.isObjCImplementation = (runtime == DW_LANG_ObjC || runtime == DW_LANG_ObjC_plus_plus) &&
                                 die.find(DW_AT_APPLE_objc_complete_type, ValueKind::Constant);
  }
  addEntry(entry, AppleTable::Types, name);
  if (die.unit->language == DW_LANG_Swift && linkageName != noString &&
      (name == noString || !strings->equal(name, linkageName)))
    addEntry(entry, AppleTable::Types, linkageName);
}

void EntryCollector::addEntry(IndexEntry entry, AppleTable table, StringId name) {
  if (name == noString || strings->text(name).empty())
    return;
  if (name >= hashes.size())
    hashes.resize(strings->size() * 2);
  if (!hashes[name])
    hashes[name] = hashName(strings->text(name), accelerator);
  entry.hash = *hashes[name];
  entry.table = table;
  collected.entries.push_back(entry);
  collected.names.push_back(name);
}

EntryCollector::Names EntryCollector::namesFor(const Die &die) {
  auto lookUp = [&] {
    DieNames names = namesOf(*info, die);
    StringId name = strings->add(names.name);
    return Names{name, strings->add(names.linkageName)};
  };
  Value origin;
  if (die.tag() == DW_TAG_inlined_subroutine && !die.has(HasName | HasLinkageName))
    origin = die.find(DW_AT_abstract_origin, ValueKind::Reference);
  if (!origin)
    return lookUp();
  return originNames[originNumbers.findOrAdd(die.unit->target(origin).value, [&] {
    originNames.push_back(lookUp());
    return originNames.size() - 1;
  })];
}

} // namespace dsymkit
