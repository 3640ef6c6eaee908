#include "types/Explain.h"

#include "types/TypeDifference.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

namespace dsymkit {
namespace {

/// A definition in the output.
struct Copy {
  DieInUnit definition;
  /// A local copy has none.
  Slot slot;
};

/// By qualified name, in order of first appearance.
using CopiesByName = llvm::MapVector<std::string, std::vector<Copy>, llvm::StringMap<unsigned>>;

class CopyFinder {
public:
  CopyFinder(UnitGraph &unit, CopiesByName &copies) : unit(unit), copies(copies) {}

  void findAll() {
    for (auto [index, piece] : llvm::enumerate(unit.pieces)) {
      if (!piece.isLeader && piece.disposition != Disposition::Written)
        continue;
      try {
        if (piece.isLocal() && piece.kind == PieceKind::Subtree)
          findLocal(piece);
        else if (piece.kind != PieceKind::Scope && piece.kind != PieceKind::Method)
          add(scopeOf(piece), piece.offset, piece.slot);
      } catch (const Error &) {
        continue; // The damage is reported when the piece is written.
      }
    }
  }

private:
  static std::string asScope(const Die &die) {
    StringRef name = die.text(DW_AT_name);
    if (die.tag() == DW_TAG_namespace && name.empty())
      return "(anonymous namespace)::";
    return name.empty() || die.tag() == DW_TAG_module ? "" : name.str() + "::";
  }

  std::string scopeOf(const Piece &piece) const {
    std::string scope;
    for (PieceIndex outer = piece.parent; outer > 0 && outer != noPiece;
         outer = unit.pieces[outer].parent)
      scope.insert(0, asScope(unit.input->dieAt(unit.pieces[outer].offset)));
    return scope;
  }

  void findLocal(const Piece &piece) {
    std::vector<std::string> scopes{scopeOf(piece)};
    unit.input->forEachInSubtree(piece.offset, [&](const Abbreviation &die, Cursor &cursor,
                                                   uint32_t depth, InputOffset offset) {
      scopes.resize(depth + 1);
      add(scopes.back(), offset, noSlot);
      scopes.push_back(die.hasChildren ? scopes.back() + asScope({unit.input, &die, cursor}) : "");
      die.skip(cursor);
    });
  }

  /// An unnamed class goes by the name of its typedef.
  void add(const std::string &scope, InputOffset offset, Slot slot) {
    Die die = unit.input->dieAt(offset);
    if (!isClassOrEnumTag(die.tag()) && die.tag() != DW_TAG_typedef)
      return;
    StringRef name = die.text(DW_AT_name);
    if (Value type = die.find(DW_AT_type, ValueKind::Reference);
        type && die.tag() == DW_TAG_typedef) {
      offset = unit.input->target(type);
      if (!unit.input->contains(offset))
        return;
      die = unit.input->dieAt(offset);
      if (die.has(HasName))
        return;
      if (PieceRef piece = unit.pieceAt(offset))
        slot = piece->slot;
    }
    if (!name.empty() && isClassOrEnumTag(die.tag()) && !die.has(IsDeclaration))
      copies[scope + name.str()].push_back({{&unit, offset}, slot});
  }

  UnitGraph &unit;
  CopiesByName &copies;
};

class Reporter {
public:
  explicit Reporter(const LinkGraph &link) : users(link.slotLimit) {
    for (UnitGraph *unit : link.units) {
      CopyFinder(*unit, copies).findAll();
      for (const Piece &piece : unit->pieces)
        if (!piece.isLocal() && (users[piece.slot].empty() || users[piece.slot].back() != unit))
          users[piece.slot].push_back(unit);
    }
  }

  void explain(StringRef wanted) {
    bool isFound = false;
    for (const auto &[name, ofName] : copies)
      if (name == wanted || ("::" + name) == wanted ||
          StringRef(name).ends_with(("::" + wanted).str())) {
        describe(name, ofName);
        isFound = true;
      }
    if (!isFound)
      out << wanted << ": no definition was written\n";
  }

  void reportOdr() {
    std::vector<Variants> candidates = findVariants();
    std::vector<bool> isViolation = findViolations(candidates);
    for (auto [number, candidate] : llvm::enumerate(candidates))
      if (isViolation[number])
        describe(candidate.name, candidate.copies);
    size_t count = llvm::count(isViolation, true);
    out << count << (count == 1 ? " C++ type has" : " C++ types have") << " several definitions\n";
  }

  std::string text;

private:
  struct Variants {
    StringRef name;
    std::vector<Copy> copies;
  };

  /// Local types of one name are different types, and break no rule.
  std::vector<Variants> findVariants() const {
    std::vector<Variants> all;
    for (const auto &[name, ofName] : copies) {
      Variants variants{name, {}};
      llvm::DenseSet<Slot> seen;
      for (const Copy &copy : ofName)
        if (copy.slot != noSlot && mayBeVariant(copy) &&
            copy.definition.unit->family == Family::Cxx && seen.insert(copy.slot).second)
          variants.copies.push_back(copy);
      if (variants.copies.size() > 1)
        all.push_back(std::move(variants));
    }
    return all;
  }

  /// A valid program has variants too: clang declares `__va_list_tag` wherever a unit first uses
  /// it. So a type counts only if its members differ, or if it refers to a type that counts.
  static std::vector<bool> findViolations(std::span<const Variants> candidates) {
    std::vector<size_t> pending;
    llvm::DenseMap<Slot, std::vector<size_t>> referrers;
    for (auto [number, candidate] : llvm::enumerate(candidates)) {
      for (const Copy &copy : llvm::drop_begin(candidate.copies)) {
        OdrViolation violation = violationOf(candidate.copies.front(), copy);
        if (violation.isDirect)
          pending.push_back(number);
        for (Slot slot : violation.through)
          referrers[slot].push_back(number);
      }
    }
    std::vector<bool> isViolation(candidates.size());
    while (!pending.empty()) {
      size_t number = pending.back();
      pending.pop_back();
      if (isViolation[number])
        continue;
      isViolation[number] = true;
      for (const Copy &copy : candidates[number].copies)
        llvm::append_range(pending, referrers[copy.slot]);
    }
    return isViolation;
  }

  static OdrViolation violationOf(const Copy &first, const Copy &second) try {
    // The classes around them may be two instances of a template that have one name.
    if (ownerOf(first) != ownerOf(second))
      return {false, ownerOf(first) == noSlot ? std::vector<Slot>() : std::vector{ownerOf(first)}};
    return findOdrViolation(first.definition, second.definition);
  } catch (const Error &) {
    return {}; // The damage is reported when the type is written.
  }

  static std::string nameOf(const UnitGraph &unit) {
    std::string name = unit.source->name().str();
    return unit.siblings.size() > 1 ? name + " (" + unit.input->root().text(DW_AT_name).str() + ")"
                                    : name;
  }

  void describe(StringRef name, std::span<const Copy> all) {
    out << name << ": " << all.size() << (all.size() == 1 ? " copy\n" : " copies\n");
    for (auto [number, copy] : llvm::enumerate(all)) {
      out << "  " << number + 1 << ". from " << nameOf(*copy.definition.unit);
      if (copy.slot != noSlot)
        describeUsers(copy);
      out << "\n";
      if (number > 0)
        out << "     against 1: " << whyApart(all.front(), copy) << "\n";
    }
  }

  void describeUsers(const Copy &copy) {
    constexpr size_t mostNamed = 3;
    size_t others = 0;
    for (const UnitGraph *user : users[copy.slot])
      if (user != copy.definition.unit && others++ < mostNamed)
        out << (others == 1 ? ", also for " : ", ") << nameOf(*user);
    if (others > mostNamed)
      out << " and " << others - mostNamed << " more";
  }

  /// Under -gsimple-template-names, all instances of a template have one name here, but a debugger
  /// can tell them apart.
  static bool mayBeVariant(const Copy &copy) {
    PieceRef piece = copy.definition.unit->pieceAt(copy.definition.offset);
    return piece && piece->needsDefinition;
  }

  static Slot ownerOf(const Copy &copy) {
    PieceRef piece = copy.definition.unit->pieceAt(copy.definition.offset);
    const Piece *owner = piece ? piece.unit->ownerOf(*piece) : nullptr;
    return owner ? owner->slot : noSlot;
  }

  static std::string whyApart(const Copy &first, const Copy &second) try {
    if (first.slot != noSlot && first.slot == second.slot)
      return "the same type, repeated for a member that only this unit can hold";
    if (first.definition.unit->family != second.definition.unit->family)
      return "they are in different languages";
    if (std::string found = describeDifference(first.definition, second.definition); !found.empty())
      return found;
    if (ownerOf(first) != ownerOf(second))
      return "each is nested in its own copy of a class";
    return first.slot == noSlot || second.slot == noSlot
               ? "their members agree, but the type is not shared between units"
               : "their members agree, but they are declared in different places or ways";
  } catch (const Error &error) {
    return error.what();
  }

  CopiesByName copies;
  /// By slot.
  std::vector<std::vector<const UnitGraph *>> users;
  llvm::raw_string_ostream out{text};
};

} // namespace

std::string explainTypes(const LinkGraph &link, std::span<const std::string> names,
                         bool reportsOdr) {
  if (names.empty() && !reportsOdr)
    return "";
  Reporter reporter(link);
  for (const std::string &name : names)
    reporter.explain(name);
  if (reportsOdr)
    reporter.reportOdr();
  return reporter.text;
}

} // namespace dsymkit
