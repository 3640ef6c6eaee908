#include "size/Entities.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace dsymkit::sizes {
namespace {

// How each language spells the arguments of a template or generic in DW_AT_name.

/// A C++ name is unqualified, so its arguments are all that follows the first `<` of no operator.
StringRef withoutTemplateArguments(StringRef name) {
  if (!name.ends_with(">"))
    return name;
  StringRef rest = name;
  if (rest.consume_front("operator<")) {
    // In `operator<<int>`, the second `<` opens the arguments.
    if (rest.starts_with("<<") || rest.starts_with("< ") || rest.starts_with("<="))
      rest = rest.drop_front();
  }
  return name.take_front(name.find('<', name.size() - rest.size())).rtrim(' ');
}

/// Removes each bracketed list that follows a word. The name stays whole if one does not end.
std::string withoutLists(StringRef name, char open, char close) {
  std::string kept;
  unsigned depth = 0;
  char last = 0;
  for (char letter : name) {
    bool followsWord = llvm::isAlnum(last) || last == '_' || last == '}' || !llvm::isASCII(last);
    bool isGoMap = letter == '[' && StringRef(kept).ends_with("map") &&
                   (kept.size() == 3 || !llvm::isAlpha(kept[kept.size() - 4]));
    if (letter == open && (depth > 0 || (followsWord && !isGoMap) || (open == '<' && !last)))
      ++depth;
    else if (depth == 0)
      kept += letter;
    else if (letter == close && last != '-') // The `>` of `->` closes nothing.
      --depth;
    last = letter;
  }
  return depth == 0 ? kept : name.str();
}

/// Swift gives most types a plain name, but some generic ones only the mangled one. This finds
/// `Keeper` in `$s3Zoo6KeeperVySiGD`: a module, a struct, and its arguments between `y` and `G`.
StringRef withoutSwiftArguments(StringRef name) {
  StringRef rest = name;
  auto takeWord = [&] {
    size_t length = 0;
    if (rest.starts_with("0") || rest.consumeInteger(10, length) || length >= rest.size())
      return StringRef();
    return std::exchange(rest, rest.drop_front(length)).take_front(length);
  };
  if (!rest.consume_front("$s") || (!rest.consume_front("s") && takeWord().empty()))
    return name;
  StringRef type = takeWord();
  bool isGeneric = rest.starts_with("Vy") || rest.starts_with("Cy") || rest.starts_with("Oy");
  return !type.empty() && isGeneric && rest.ends_with("GD") ? type : name;
}

/// `vector` for `vector<int>`, `&Vec` for Rust's `&Vec<u8>`, `main.Map` for Go's `main.Map[int]`.
std::string withoutArguments(StringRef name, uint16_t language) {
  switch (language) {
  case DW_LANG_Go:
    return withoutLists(withoutLists(name, '[', ']'), '<', '>');
  case DW_LANG_Rust:
    // Of `<T as Trait>::{vtable}`, the colons would be left in front.
    return StringRef(withoutLists(name, '<', '>')).ltrim(':').str();
  case DW_LANG_Swift:
    return withoutSwiftArguments(name).str();
  default:
    return withoutTemplateArguments(name).str();
  }
}

/// `net/http` for `net/http.(*Server).Serve`. Empty for a name that belongs to no package.
StringRef goPackageOf(StringRef name) {
  name = name.ltrim("*[]0123456789");
  name = name.take_front(name.find_first_of("([{< "));
  size_t slash = name.rfind('/');
  size_t dot = name.find('.', slash == StringRef::npos ? 0 : slash);
  return dot == StringRef::npos ? StringRef() : name.take_front(dot);
}

uint64_t mixHashes(uint64_t first, uint64_t second) {
  uint64_t both[] = {first, second};
  return llvm::xxh3_64bits(StringRef(reinterpret_cast<const char *>(both), sizeof both));
}

/// Whether each child of such a DIE is an entity.
bool holdsEntities(uint16_t tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_module || isUnitType(Tag(tag));
}

} // namespace

Entities::Entities(const DieTable &dies, Report &report)
    : dies(dies), report(report), root(report.rowNamed("[unit headers]")),
      globalNamespace(report.rowNamed("[global namespace]")),
      entities(dies, report, report.rowNamed("[unreadable names]")), instances(dies, report, 0) {
  for (DieIndex die = 0; die < dies.size(); ++die) {
    uint16_t tag = dies[die].tag;
    DieIndex parent = dies[die].parent;
    if (tag == DW_TAG_typedef || tag == DW_TAG_member || tag == DW_TAG_variable)
      noteUser(die);
    else if (tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter)
      parameters.emplace_back(
          dies[parent].tag == DW_TAG_GNU_template_parameter_pack ? dies[parent].parent : parent,
          die);
  }
  std::sort(parameters.begin(), parameters.end());
  for (DieIndex die = 0; die < dies.size(); ++die)
    if (dies[die].tag == DW_TAG_namespace && dies[die].hasName &&
        dies.decode(die).isSet(DW_AT_export_symbols))
      inlineNamespaces.set(instanceOf(die), 0);
}

void Entities::noteUser(DieIndex user) try {
  assert(dies[user].parent != noDie && "a root is a unit");
  if (!dies[user].hasName && dies[user].tag != DW_TAG_member)
    return;
  DieIndex type = dies.target(dies.decode(user), DW_AT_type);
  for (uint16_t wrapper : {DW_TAG_const_type, DW_TAG_array_type, DW_TAG_const_type})
    if (type != noDie && dies[type].tag == wrapper)
      type = dies.subjectOf(dies.decode(type));
  if (type == noDie || dies[type].hasName || !isClassOrEnum(dies[type].tag))
    return;
  DieIndex known = users.find(type);
  if (known == IntegerMap::absent ||
      (dies[known].tag != DW_TAG_typedef && dies[user].tag == DW_TAG_typedef))
    users.set(type, user);
} catch (const Error &error) {
  report.noteDamage(error.what());
}

uint32_t Entities::nameOf(const Die &die) {
  Value name = die.find(DW_AT_name, ValueKind::String);
  if (!name && !isClassOrEnum(die.tag()))
    name = die.find(DW_AT_linkage_name, ValueKind::String);
  if (!name)
    return IntegerMap::absent;
  const Unit &unit = *die.unit;
  auto add = [&] {
    StringRef full = unit.string(name);
    std::string text = withoutArguments(full, unit.language);
    bool hasArguments = text.size() != full.size();
    names.push_back({std::move(text), llvm::xxh3_64bits(full), hasArguments});
    return uint32_t(names.size() - 1);
  };
  std::optional<uint64_t> offset = unit.stringOffset(name);
  uint64_t place = offset ? *offset << 1 : uint64_t(unit.offsetOf(name.data).value) << 1 | 1;
  uint32_t number = nameByPlace.findOrAdd(place << 16 | unit.language, add);
  return names[number].text.empty() ? IntegerMap::absent : number;
}

RowId Entities::findEntity(DieIndex index) {
  auto [offset, parent, unit, tag, hasName] = dies[index];
  if (parent == noDie)
    return root;
  if (!holdsEntities(dies[parent].tag) && !isFunction(tag) && !isClassOrEnum(tag))
    return entityOf(parent);
  Die die = dies.decode(index);
  if (DieIndex origin = dies.originOf(die); origin != noDie) {
    DieIndex scope = dies[origin].parent;
    bool isMember = !isClassOrEnum(tag) && scope != noDie && isClassOrEnum(dies[scope].tag) &&
                    dies[origin].hasName;
    return isMember ? entityNamedBy(origin) : entityOf(origin);
  }
  if (isFunction(tag) && die.has(IsDeclaration) && isClassOrEnum(dies[parent].tag))
    return entityOf(parent);
  if (DieIndex subject = dies.subjectOf(die); subject != noDie)
    return entityOf(subject);
  if (tag == DW_TAG_namespace && inlineNamespaces.find(instanceOf(index)) != IntegerMap::absent)
    return entityOf(parent);
  // A clang module is no part of the names in it.
  if (tag == DW_TAG_module && die.unit->language != DW_LANG_Swift)
    return root;
  return entityNamedBy(index);
}

RowId Entities::entityNamedBy(DieIndex index) {
  Die die = dies.decode(index);
  DieIndex parent = dies[index].parent;
  RowId scope = entityOf(parent);
  if (uint32_t name = nameOf(die); name != IntegerMap::absent)
    return entityByScopeAndName.findOrAdd(uint64_t(scope) << 32 | name,
                                          [&] { return addEntity(scope, names[name].text, die); });
  if (die.tag() == DW_TAG_namespace)
    return addEntity(scope, "(anonymous namespace)", die);
  if (!holdsEntities(dies[parent].tag))
    return scope;
  if (DieIndex user = users.find(index); user != IntegerMap::absent)
    return entityOf(user);
  StringRef kind = TagString(die.tag());
  kind.consume_front("DW_TAG_");
  return addEntity(scope, ("(unnamed " + kind + ")").str(), die);
}

RowId Entities::addEntity(RowId scope, StringRef name, const Die &die) {
  // Each name repeats those of its scopes, so without a limit the report could grow quadratically.
  constexpr unsigned maxDepth = 64;
  Scope outer = scopeOf(scope);
  if (outer.depth == maxDepth)
    return scope;
  uint16_t language = die.unit->language;
  bool isObjCMethod = name.starts_with("-[") || name.starts_with("+[");
  RowId entity = scope == root || isObjCMethod
                     ? report.rowNamed(name)
                     : report.rowNamed(report.rows[scope].name +
                                       (language == DW_LANG_Swift ? "." : "::") + name);
  RowId nameSpace = outer.nameSpace;
  // Rust wraps methods and closures in namespaces such as `{impl#0}`.
  if ((die.tag() == DW_TAG_namespace || die.tag() == DW_TAG_module) && !name.starts_with("{"))
    nameSpace = entity;
  else if (language == DW_LANG_Go && !goPackageOf(name).empty())
    nameSpace = report.rowNamed(goPackageOf(name));
  scopeOf(entity) = {nameSpace, outer.depth + 1};
  return entity;
}

Entities::Scope &Entities::scopeOf(RowId entity) {
  if (entity >= scopes.size())
    scopes.resize(report.rows.size(), {globalNamespace, 0});
  return scopes[entity];
}

RowId Entities::namespaceOf(DieIndex die) {
  RowId entity = entityOf(die);
  return entity == root ? root : scopeOf(entity).nameSpace;
}

bool Entities::isDefinition(DieIndex index, const Die &die) const {
  if (isFunction(die.tag()))
    return die.has(HasLowPc | HasRanges);
  // Swift's types are defined by its modules, and most are only declared in DWARF.
  if (die.unit->language == DW_LANG_Swift)
    return die.has(HasName);
  if (die.has(IsDeclaration))
    return false;
  if (die.has(HasName | HasOrigin))
    return true;
  // The type of a member is a part of its class, and no instance of it.
  DieIndex user = users.find(index);
  return user != IntegerMap::absent && dies[user].tag != DW_TAG_member &&
         holdsEntities(dies[dies[user].parent].tag);
}

uint64_t Entities::findInstance(DieIndex index) {
  DieIndex parent = dies[index].parent;
  if (parent == noDie)
    return 0;
  Die die = dies.decode(index);
  if (DieIndex origin = dies.originOf(die); origin != noDie)
    return instanceOf(origin);
  if (DieIndex subject = dies.subjectOf(die); subject != noDie)
    return mixHashes(instanceOf(subject), die.tag());

  // A Swift generic has its arguments only in its mangled name.
  if (die.unit->language == DW_LANG_Swift && die.has(HasLinkageName))
    return llvm::xxh3_64bits(die.text(DW_AT_linkage_name));

  uint32_t name = nameOf(die);
  // What has no name cannot be told from its like, so each counts as an instance of its own.
  if (name == IntegerMap::absent) {
    DieIndex user = users.find(index);
    if (user != IntegerMap::absent)
      return mixHashes(instanceOf(user), die.tag());
    return mixHashes(die.tag(), die.tag() == DW_TAG_namespace ? dies[index].unit : index);
  }
  uint64_t hash = mixHashes(instanceOf(parent), names[name].hash);
  if (names[name].hasArguments)
    return hash;
  // With -gsimple-template-names, only the parameters tell instances apart.
  for (auto next = llvm::lower_bound(parameters, std::pair(index, DieIndex(0)));
       next != parameters.end() && next->first == index; ++next) {
    Die parameter = dies.decode(next->second);
    if (DieIndex type = dies.target(parameter, DW_AT_type); type != noDie)
      hash = mixHashes(hash, instanceOf(type));
    hash = mixHashes(hash, parameter.find(DW_AT_const_value, ValueKind::Constant).number);
  }
  return hash;
}

} // namespace dsymkit::sizes
