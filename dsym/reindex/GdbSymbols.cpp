// Notes the DIEs that gdb makes symbols of, and then gives each its qualified name, its kind, and
// the unit that gdb must read to find it.

#include "reindex/GdbSymbols.h"

#include "index/GdbIndex.h"
#include "index/Spellings.h"
#include "reindex/Reindex.h"

#include <deque>

namespace dsymkit {
namespace {

/// LLVM's tests of a language abort for a code that it does not know.
bool hasKnownLanguage(const Unit &unit) { return !LanguageString(unit.language).empty(); }

bool isInFortran(const Unit &unit) {
  return hasKnownLanguage(unit) && isFortran(SourceLanguage(unit.language));
}

bool isInCxx(const Unit &unit) {
  return (hasKnownLanguage(unit) && isCPlusPlus(SourceLanguage(unit.language))) ||
         unit.language == DW_LANG_ObjC_plus_plus;
}

bool isSymbol(const Die &die, bool isLocal) {
  switch (die.tag()) {
  case DW_TAG_subprogram:
    // A nested function may have only inlined copies. In C++ those would be all the lambdas.
    return !die.has(IsDeclaration) &&
           (!isLocal || die.has(HasLowPc | HasRanges) ||
            (die.has(HasName) && die.isSet(DW_AT_inline) && !isInCxx(*die.unit)));
  case DW_TAG_entry_point:
    return die.has(HasName);
  case DW_TAG_module:
    return isInFortran(*die.unit) && !die.has(IsDeclaration);
  case DW_TAG_inlined_subroutine: {
    // Otherwise the unit has a DIE of its own for the function.
    Value origin = die.find(DW_AT_abstract_origin, ValueKind::Reference);
    return origin && !die.unit->contains(die.unit->target(origin));
  }
  case DW_TAG_variable:
  case DW_TAG_constant:
    return !isLocal && (!die.has(IsDeclaration) || die.has(HasConstValue | IsExternal));
  case DW_TAG_namespace:
    return !isLocal;
  case DW_TAG_enumerator:
  case DW_TAG_imported_declaration:
    return !isLocal && die.has(HasName);
  default:
    return !isLocal && die.has(HasName | HasLinkageName | HasOrigin) &&
           (!die.has(IsDeclaration) || die.abbreviation->hasChildren) && isType(Tag(die.tag()));
  }
}

bool qualifiesItsChildren(const Die &die) {
  switch (die.tag()) {
  case DW_TAG_namespace:
    return true;
  case DW_TAG_module:
    return isInFortran(*die.unit);
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
    return die.has(HasName | HasLinkageName | HasOrigin | HasSignature);
  case DW_TAG_enumeration_type:
    return die.find(DW_AT_enum_class, ValueKind::Constant).number;
  default:
    return false;
  }
}

/// How a language's names reach the index.
enum class Naming : uint8_t {
  C,       // respelled, without scopes
  Cxx,     // respelled, with scopes
  Rust,    // as they are, with scopes
  Fortran, // as they are, both with scopes and without
  Flat,    // as they are, without scopes
};

Naming namingOf(const Unit &unit) {
  auto language = SourceLanguage(unit.language);
  if (isInCxx(unit))
    return Naming::Cxx;
  if ((hasKnownLanguage(unit) && isC(language)) || language == 0)
    return Naming::C;
  if (language == DW_LANG_Rust)
    return Naming::Rust;
  if (isInFortran(unit))
    return Naming::Fortran;
  if (language == DW_LANG_Go || language == DW_LANG_Swift || language == DW_LANG_Mips_Assembler ||
      language == DW_LANG_Assembly)
    return Naming::Flat;
  StringRef name = LanguageString(language);
  refuse("--gdb-index knows how gdb names things in C, C++, Fortran, Go, Rust and Swift, but the "
         "unit at " +
         hex(unit.begin.value) + " is in " + (name.empty() ? hex(language) : name.str()) +
         "; use gdb-add-index");
}

/// A DIE, and the position of its unit among all units.
struct Place {
  uint32_t unit;
  InputOffset offset;
};

/// The units, and the ways from one to another.
class Program {
public:
  Program(std::span<const ListedUnit> units, std::span<const GdbScan> scans)
      : units(units), scans(scans), owners(units.size(), noOwner) {
    for (auto [number, listed] : llvm::enumerate(units)) {
      numbers[listed.unit] = number;
      if (listed.unit->isTypeUnit())
        bySignature.findOrAdd(listed.unit->signature, [&] { return number; });
    }
    findOwners();
  }

  Die dieAt(Place place) const { return units[place.unit].unit->dieAt(place.offset); }

  Place placeOf(uint32_t near, InputOffset offset) const {
    const Unit &unit = units[near].info->unitAt(offset, *units[near].unit);
    if (&unit == units[near].unit)
      return {near, offset};
    auto found = numbers.find(&unit);
    if (found == numbers.end())
      unit.rejectDie(offset, "a reference leads to a unit that is not part of the program");
    return {found->second, offset};
  }

  std::optional<Place> typeWithSignature(uint64_t signature) const {
    uint32_t number = bySignature.find(signature);
    if (number == IntegerMap::absent)
      return std::nullopt;
    return Place{number, units[number].unit->signedType};
  }

  /// The unit under which gdb finds this one's symbols.
  uint32_t ownerOf(uint32_t unit) const { return owners[unit] == noOwner ? unit : owners[unit]; }

  const std::span<const ListedUnit> units;
  const std::span<const GdbScan> scans;

private:
  static constexpr uint32_t noOwner = ~0U;

  /// A partial unit belongs to the first unit that imports it, and a split type unit to its
  /// skeleton.
  void findOwners() {
    uint32_t skeleton = 0;
    for (auto [number, listed] : llvm::enumerate(units)) {
      if (listed.listing.kind == IndexedUnit::Compile)
        skeleton = number;
      else if (listed.listing.kind == IndexedUnit::ForeignType)
        owners[number] = skeleton;
      if (isPartial(number))
        continue;
      for (llvm::SmallVector<uint32_t> importers{uint32_t(number)}; !importers.empty();) {
        uint32_t importer = importers.pop_back_val();
        for (InputOffset root : scans[importer].imports) {
          uint32_t imported = placeOf(importer, root).unit;
          if (owners[imported] == noOwner && isPartial(imported)) {
            owners[imported] = ownerOf(number);
            importers.push_back(imported);
          }
        }
      }
    }
  }

  bool isPartial(uint32_t unit) const {
    return units[unit].unit->root().tag() == DW_TAG_partial_unit;
  }

  std::vector<uint32_t> owners;
  llvm::DenseMap<const Unit *, uint32_t> numbers;
  IntegerMap bySignature;
};

/// What a DIE says, along with its specification or abstract origin.
struct Description {
  StringRef name;
  StringValue linkageName;
  bool isExternal = false;
  bool isMain = false;
  std::optional<uint64_t> signature;
  /// The last DIE of that chain, whose scope is the scope of them all.
  Place declaration;
};

Description describe(const Program &program, Place place) {
  constexpr int maxHops = 16; // ends cycles
  Description found{.name = {}, .linkageName = {}, .signature = {}, .declaration = place};
  for (int hop = 0; hop < maxHops; ++hop) {
    Die die = program.dieAt(found.declaration);
    Value origin;
    die.forEachValue([&](const Value &value) {
      uint16_t name = value.spec->name;
      ValueKind kind = value.spec->kind;
      if (kind == ValueKind::String && name == DW_AT_name && found.name.empty())
        found.name = die.unit->string(value);
      else if (kind == ValueKind::String && !found.linkageName &&
               (name == DW_AT_linkage_name || name == DW_AT_MIPS_linkage_name))
        found.linkageName = {die.unit, value};
      else if (kind == ValueKind::Signature && name == DW_AT_signature)
        found.signature = value.number;
      else if (kind == ValueKind::Reference &&
               (name == DW_AT_specification || name == DW_AT_abstract_origin))
        origin = value;
      else if (name == DW_AT_external)
        found.isExternal |= value.number != 0;
      else if (name == DW_AT_main_subprogram)
        found.isMain |= value.number != 0;
    });
    if (!origin)
      break;
    found.declaration = program.placeOf(found.declaration.unit, die.unit->target(origin));
  }
  return found;
}

GdbSymbol classify(const Die &die, const Description &description, Naming naming) {
  // C++ has one definition of a class for the whole program. Other languages have one for each
  // unit.
  bool isTypeStatic = naming != Naming::Cxx;
  switch (die.tag()) {
  case DW_TAG_subprogram:
  case DW_TAG_inlined_subroutine:
    return {nullptr, GdbSymbol::Function, GdbSymbol::InEachUnit, !description.isExternal};
  case DW_TAG_entry_point:
    return {nullptr, GdbSymbol::Function, GdbSymbol::InEachUnit, false};
  case DW_TAG_module:
    return {nullptr, GdbSymbol::Other, GdbSymbol::InEachUnit, false};
  case DW_TAG_variable:
  case DW_TAG_constant:
    return {nullptr, GdbSymbol::Variable,
            die.has(HasLocationExpression) ? GdbSymbol::InEachUnit
            : die.has(HasConstValue)       ? GdbSymbol::Constant
                                           : GdbSymbol::Declaration,
            !description.isExternal};
  case DW_TAG_enumerator:
    return {nullptr, GdbSymbol::Variable, GdbSymbol::Constant, isTypeStatic};
  case DW_TAG_namespace:
    return {nullptr, GdbSymbol::Type, GdbSymbol::Tag, false};
  case DW_TAG_class_type:
  case DW_TAG_enumeration_type:
  case DW_TAG_interface_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
    return {nullptr, GdbSymbol::Type,
            die.has(IsDeclaration) ? GdbSymbol::Declaration : GdbSymbol::Tag, isTypeStatic};
  default:
    return {nullptr, GdbSymbol::Type, GdbSymbol::Typedef, true};
  }
}

/// gcc gives the structure in `typedef struct {} T` no name, but a linkage name such as `N2ns1TE`.
StringRef typedefNameIn(StringRef mangled) {
  StringRef last;
  mangled.consume_front("N");
  mangled.consume_front("St");
  for (size_t size = 0; !mangled.consumeInteger(10, size); mangled = mangled.substr(size))
    last = mangled.take_front(size);
  return mangled.empty() || mangled == "E" ? last : "";
}

/// Makes one worker's names. Units share their strings, so a name that many have is built once.
class Namer {
public:
  void addSymbols(const Program &whole, uint32_t unit, GdbUnit &out) {
    program = &whole;
    naming = namingOf(*program->units[program->ownerOf(unit)].unit);
    scopeNames.reset();
    std::vector<GdbSymbol> &symbols = out.symbols;
    symbols.reserve(program->scans[unit].symbols.size());
    auto add = [&](GdbSymbol symbol, const GdbName &name) {
      symbols.emplace_back(symbol).name = &name;
    };
    for (InputOffset offset : program->scans[unit].symbols) {
      Die die = program->dieAt({unit, offset});
      Description description = describe(whole, {unit, offset});
      GdbSymbol symbol = classify(die, description, naming);
      uint32_t name = nameOf(die, description, 0);
      if (name != noName) {
        add(symbol, names[name].current);
        if (names[name].differ())
          add(symbol, names[name].gdb13);
        // gdb 18 cuts a name of the index at its dots, and then misses it, unless it has a `::`.
        if (die.unit->language == DW_LANG_Go && description.name.contains('.'))
          add(symbol, names[join(join(noName, ""), description.name)].current);
        if (naming == Naming::Fortran)
          add(symbol, names[join(noName, description.name)].current);
        if (description.isMain && !out.main) {
          out.main = &names[name].current;
          out.language = die.unit->language;
        }
        // gdb 13 takes a namespace's alias for a typedef. Later versions do not.
        if (die.tag() == DW_TAG_imported_declaration)
          add({nullptr, GdbSymbol::Other, GdbSymbol::Typedef, false}, names[name].current);
      }
      // gdb finds a mangled C++ name by the symbol table.
      bool wantsLinkageName = naming != Naming::Cxx || name == noName;
      if (description.linkageName && wantsLinkageName && symbol.kind != GdbSymbol::Type)
        add(symbol, names[join(noName, description.linkageName.text())].current);
    }
  }

private:
  struct Spellings {
    GdbName current, gdb13;

    bool differ() const { return current.text.data() != gdb13.text.data(); }
  };

  /// Stands for the global scope too.
  static constexpr uint32_t noName = IntegerMap::absent - 1;

  uint32_t nameOf(const Die &die, const Description &description, unsigned depth) {
    StringRef name = description.name;
    if (name.empty() && die.tag() == DW_TAG_namespace)
      name = anonymousNamespace;
    else if (name.empty() && description.linkageName && isType(Tag(die.tag())))
      name = typedefNameIn(description.linkageName.text());
    if (name.empty())
      return noName;
    auto [unit, declaration] = description.declaration;
    std::optional<InputOffset> scope = program->scans[unit].scopeOf(declaration);
    bool isQualified = scope && naming != Naming::C && naming != Naming::Flat;
    return join(isQualified ? nameOfScope({unit, *scope}, depth + 1) : noName, name);
  }

  uint32_t nameOfScope(Place place, unsigned depth) {
    // Each scope is named before what it holds, so only references that form a cycle go this deep.
    constexpr unsigned maxDepth = 256;
    if (depth > maxDepth)
      return noName;
    return scopeNames.findOrAdd(uint64_t(place.unit) << 32 | place.offset.value, [&] {
      Description description = describe(*program, place);
      if (description.name.empty() && description.signature)
        if (std::optional<Place> type = program->typeWithSignature(*description.signature))
          return nameOfScope(*type, depth + 1);
      return nameOf(program->dieAt(place), description, depth);
    });
  }

  uint32_t join(uint32_t scope, StringRef name) {
    bool isRespelled = naming == Naming::C || naming == Naming::Cxx;
    auto [known, isNew] = byParts.try_emplace({name.data(), 2 * uint64_t(scope) + isRespelled});
    if (!isNew)
      return known->second;
    Spellings outer = scope == noName ? Spellings() : names[scope];
    bool dependsOnVersion = outer.differ();
    auto spell = [&](GdbName prefix, GdbVersion version) {
      text = prefix.text;
      text += scope == noName ? "" : "::";
      if (isRespelled)
        dependsOnVersion |= appendGdbSpelling(name, version, text);
      else
        text += name;
      StringRef whole = StringRef(text).copy(storage);
      return GdbName{whole, extendGdbHash(prefix.hash, whole.drop_front(prefix.text.size()))};
    };
    GdbName current = spell(outer.current, GdbVersion::Current);
    names.push_back({current, dependsOnVersion ? spell(outer.gdb13, GdbVersion::Gdb13) : current});
    return known->second = names.size() - 1;
  }

  const Program *program = nullptr;
  Naming naming = Naming::C;
  std::deque<Spellings> names;
  llvm::DenseMap<std::pair<const char *, uint64_t>, uint32_t> byParts;
  IntegerMap scopeNames;
  llvm::BumpPtrAllocator storage;
  std::string text;
};

/// Some producers give the root no ranges. Then the unit's functions say where its code is. LLVM
/// lists data too in .debug_aranges, and by that gdb finds the type of a Rust trait object.
llvm::SmallVector<AddressRange, 2> liveAddressesOf(const ListedUnit &listed, const GdbScan &scan,
                                                   const Liveness &live,
                                                   const AddressRangeSets &sets) {
  auto code = codeRangesOf((listed.skeleton ? listed.skeleton : listed.unit)->root());
  if (llvm::all_of(code, [](AddressRange range) { return range.begin == range.end; }))
    for (InputOffset offset : scan.symbols)
      if (Die die = listed.unit->dieAt(offset); die.tag() == DW_TAG_subprogram)
        llvm::append_range(code, codeRangesOf(die));
  if (auto set = sets.find(listed.listing.offsetOrSignature); set != sets.end())
    llvm::copy_if(set->second, std::back_inserter(code), [&](AddressRange range) {
      return containsAddress(live.dataSections, range.begin);
    });
  llvm::erase_if(code, [&](AddressRange range) { return !live.hasCodeAt(range.begin); });
  coalesce(code);
  return code;
}

} // namespace

GdbScope GdbScan::add(const Die &die, InputOffset offset, GdbScope parent) {
  uint16_t tag = die.tag();
  if (tag == DW_TAG_formal_parameter || tag == DW_TAG_template_type_parameter)
    return parent;
  if (changes.empty() || changes.back().scope != parent.die)
    changes.push_back({offset, parent.die});
  if (tag == DW_TAG_imported_unit) {
    if (Value import = die.find(DW_AT_import, ValueKind::Reference))
      imports.push_back(die.unit->target(import));
  } else if (isSymbol(die, parent.isLocal)) {
    symbols.push_back(offset);
  }
  if (tag == DW_TAG_subprogram && isInFortran(*die.unit))
    return {offset, true};
  if (parent.isLocal || tag == DW_TAG_subprogram)
    return {parent.die, true};
  return qualifiesItsChildren(die) ? GdbScope{offset} : parent;
}

std::optional<InputOffset> GdbScan::scopeOf(InputOffset offset) const {
  auto after =
      llvm::partition_point(changes, [&](const ScopeChange &each) { return each.start <= offset; });
  if (after == changes.begin() || after[-1].scope.value == 0)
    return std::nullopt;
  return after[-1].scope;
}

Buffer buildGdbIndex(const Workers &workers, std::span<const ListedUnit> units,
                     std::span<const GdbScan> scans, const Liveness &live,
                     const AddressRangeSets &addressRanges, bool namesMain) {
  Program program(units, scans);
  std::vector<GdbUnit> described(units.size());
  std::vector<Namer> namers(workers.count());
  workers.run(units.size(), [&](size_t number, unsigned worker) {
    const ListedUnit &listed = units[number];
    const Unit &unit = listed.skeleton ? *listed.skeleton : *listed.unit;
    GdbUnit &out = described[number];
    out.offset = unit.begin.value;
    out.size = unit.size();
    withContextOf(listed, [&] {
      namers[worker].addSymbols(program, number, out);
      if (unit.isTypeUnit()) {
        out.typeOffset = unit.signedType.value - unit.begin.value;
        out.signature = unit.signature;
      } else {
        out.addresses = liveAddressesOf(listed, scans[number], live, addressRanges);
      }
    });
  });

  for (size_t number = 0; number < units.size(); ++number)
    if (uint32_t owner = program.ownerOf(number); owner != number)
      llvm::append_range(described[owner].symbols, std::exchange(described[number].symbols, {}));
  GdbUnits listed;
  listed.namesMain = namesMain;
  for (auto [source, unit] : llvm::zip_equal(units, described)) {
    if (source.listing.kind == IndexedUnit::ForeignType)
      listed.standInForTypeUnits = true;
    else
      (source.unit->isTypeUnit() ? listed.typeUnits : listed.compileUnits)
          .push_back(std::move(unit));
  }
  return writeGdbIndex(listed);
}

} // namespace dsymkit
