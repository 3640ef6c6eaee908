// An entry names a unit but no DIE, and gdb, gcc and clang each spell a qualified C++ name in their
// own way. So names are compared by their stem: `n::V<int>::size(int) const` has the stem `size`.

#include "check/GdbIndex.h"

#include "support/DwarfNames.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include <dwarf.h>

namespace dsymkit::verify {
namespace {

/// Empty unless the stem is a plain identifier, which that of an operator is not.
llvm::StringRef stemOf(llvm::StringRef name) {
  if (name.contains("operator"))
    return {};
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    depth += (name[i] == '<' || name[i] == '(') - (name[i] == '>' || name[i] == ')');
    if (depth == 0 && name.substr(i).starts_with("::"))
      start = i + 2;
  }
  llvm::StringRef last = name.substr(start);
  llvm::StringRef stem = last.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  bool isWhole = stem.size() == last.size() || last[stem.size()] == '<' || last[stem.size()] == '(';
  return depth == 0 && isWhole ? stem : "";
}

/// For a name that has no stem by its whole text, since a scope may be to blame, as in
/// `Order<&operator<>::precedes`. It can be wrong: that of `operator std::string` is `string`.
llvm::StringRef guessStemOf(llvm::StringRef name) {
  int depth = 0;
  for (size_t end = name.size(); end != 0; --end) {
    if (depth == 0 && name.take_front(end).ends_with("::"))
      return stemOf(name.substr(end));
    char letter = name[end - 1];
    depth += (letter == '>' || letter == ')') - (letter == '<' || letter == '(');
  }
  return {};
}

bool isOfCFamily(const Unit &unit) {
  switch (unit.language) {
  case DW_LANG_C:
  case DW_LANG_C89:
  case DW_LANG_C99:
  case DW_LANG_C11:
  case DW_LANG_C17:
  case DW_LANG_C_plus_plus:
  case DW_LANG_C_plus_plus_03:
  case DW_LANG_C_plus_plus_11:
  case DW_LANG_C_plus_plus_14:
  case DW_LANG_C_plus_plus_17:
  case DW_LANG_C_plus_plus_20:
    return true;
  default:
    return false;
  }
}

/// Whether every writer lists this definition: it is in no function and no unnamed type.
bool mustBeListed(DieRef die) {
  constexpr std::array<uint16_t, 7> listedTags{
      DW_TAG_subprogram, DW_TAG_variable,   DW_TAG_structure_type,  DW_TAG_class_type,
      DW_TAG_typedef,    DW_TAG_union_type, DW_TAG_enumeration_type};
  if (!die->needsEntry || !llvm::is_contained(listedTags, die->tag))
    return false;
  constexpr int maxScopes = 32;
  DieRef scope = die.firstDeclaration().parent();
  for (int count = 0; !scope.isUnitDie(); scope = scope.firstDeclaration().parent()) {
    // Writers differ on the types in a class.
    bool isNamedClass = isTypeTag(scope->tag) && scope->name && !isTypeTag(die->tag);
    if (++count > maxScopes || (scope->tag != DW_TAG_namespace && !isNamedClass))
      return false;
  }
  return true;
}

class Checker {
public:
  Checker(const GdbIndex &index, const DebugInfo &debugInfo, Findings &findings)
      : index(index), debugInfo(debugInfo), findings(findings) {}

  /// False if a unit is misplaced, after which nothing else can be compared.
  bool checkUnits() {
    llvm::DenseSet<const Unit *> listed;
    bool isSound = true;
    auto fail = [&](const auto &...message) {
      findings.add(Check::UnitList, placeOf(0), message...);
      isSound = false;
    };
    for (auto [offset, size] : index.compileUnits) {
      const Unit *unit = units.emplace_back(findUnit(debugInfo.infoUnits(), offset));
      if (unit && unit->isUnreadable())
        continue;
      if (!unit || unit->offset != offset)
        fail("the index lists a compile unit at ", Hex{offset}, ", where none starts");
      else if (unit->size != size)
        fail("the unit at ", Hex{offset}, " has ", unit->size, " bytes, not ", size);
      else if (!listed.insert(unit).second)
        fail("the compile unit at ", Hex{offset}, " is listed more than once");
    }
    for (uint64_t signature : index.typeSignatures)
      if (debugInfo.isWhole() && !debugInfo.typeUnit(signature))
        fail("the index lists type unit ", Hex{signature}, ", which is absent");
    // gdb reads no unit that the index leaves out.
    for (const Unit &unit : debugInfo.infoUnits())
      if (isSound && !unit.isTypeUnit && unit.dieCount > 1 && !unit.isUnreadable() &&
          !listed.contains(&unit))
        findings.add(Check::UnitList, placeOf(0), "the unit at ", Hex{unit.offset},
                     " is not listed");
    return isSound;
  }

  void checkAddresses(const CodeOwners &owners, const CodeMap &code) {
    std::vector<AddressRange> listed;
    for (const GdbIndex::Address &row : index.addresses) {
      const Unit &unit = *units[row.unit];
      if (code.isTombstone(row.range.low))
        continue;
      listed.push_back(row.range);
      if (row.range.size() != 0 && !unit.isUnreadable() &&
          owners.belongsElsewhere(row.range.low, unit))
        findings.add(Check::IndexAddress, placeOf(row.offset), row.range,
                     " is given to the unit at ", Hex{unit.offset}, ", but is another's code");
    }
    AddressSet absent = owners.functionCode.without(AddressSet(std::move(listed)));
    for (AddressRange range : absent.ranges())
      findings.add(Check::IndexAddress, placeOf(0), range,
                   " is the code of a function, but is given to no unit");
  }

  void checkNames() {
    symbolsOfUnit.resize(units.size());
    for (const GdbIndex::Symbol &symbol : index.symbols) {
      llvm::StringRef stem = stemOf(symbol.name);
      bool isGuess = stem.empty(); // enough to account for a DIE, but not to demand one
      if (isGuess)
        stem = guessStemOf(symbol.name);
      if (stem.empty() || index.lists[symbol.list].empty())
        continue;
      listedStems.insert(stem);
      for (GdbIndex::Entry entry : index.lists[symbol.list])
        if (entry.unit < units.size())
          symbolsOfUnit[entry.unit].push_back({stem, &symbol, entry.isFunction && !isGuess});
    }
    findings.collectInParallel(units.size(), units.size() / 64 + 1, [&](size_t i, Findings &found) {
      const Unit *contents = debugInfo.contentsOf(*units[i]);
      if (contents && !contents->isUnreadable() && isOfCFamily(*contents))
        checkNamesOf(*contents, symbolsOfUnit[i], found);
    });
  }

private:
  struct Listing {
    llvm::StringRef stem;
    const GdbIndex::Symbol *symbol;
    bool isFunction;
  };

  static Place placeOf(uint64_t offset) { return {GdbIndex::sectionName, offset}; }

  void checkNamesOf(const Unit &unit, std::span<const Listing> listings, Findings &found) const {
    llvm::DenseSet<llvm::StringRef> listedHere;
    for (const Listing &listing : listings)
      listedHere.insert(listing.stem);
    llvm::DenseSet<llvm::StringRef> functionStems;
    for (const Die &die : unit.dies) {
      DieRef ref{&unit, &die};
      bool isRequired = !index.isDamaged && mustBeListed(ref);
      if (!isRequired && !isFunctionTag(die.tag))
        continue;
      DieNames names = namesOf(ref);
      llvm::StringRef stem = stemOf(names.name ? names.name : "");
      if (isFunctionTag(die.tag)) {
        functionStems.insert(stem);
        functionStems.insert(names.linkageName ? names.linkageName : "");
      }
      // One unit is enough to find a type or a variable, but a breakpoint needs every function.
      const auto &listed = die.tag == DW_TAG_subprogram ? listedHere : listedStems;
      if (isRequired && !stem.empty() && !listed.contains(stem))
        found.addLazily(Check::EntryMissing, [&] {
          return Finding{
              placeOf(0),
              concat("the ", tagName(die.tag), " at ", Hex{ref.sectionOffset()}, " has no entry"),
              qualifiedName(ref)};
        });
    }
    for (const Listing &listing : listings)
      if (listing.isFunction && !functionStems.contains(listing.stem))
        found.addLazily(Check::EntryUnit, [&] {
          return Finding{placeOf(listing.symbol->offset),
                         concat("the entry names the unit at ", Hex{unit.skeletonOrSelf().offset},
                                ", which has no such function"),
                         std::string(listing.symbol->name)};
        });
  }

  const GdbIndex &index;
  const DebugInfo &debugInfo;
  Findings &findings;
  std::vector<const Unit *> units; // parallel to the index's compile units
  llvm::DenseSet<llvm::StringRef> listedStems;
  std::vector<std::vector<Listing>> symbolsOfUnit;
};

} // namespace

void checkGdbIndex(const GdbIndex &index, const Image &program, const DebugInfo &debugInfo,
                   const CodeOwners *owners, Findings &findings) {
  Checker checker(index, debugInfo, findings);
  if (!checker.checkUnits())
    return;
  if (owners)
    checker.checkAddresses(*owners, program.code);
  if (!program.sharesDwarf())
    checker.checkNames();
}

} // namespace dsymkit::verify
