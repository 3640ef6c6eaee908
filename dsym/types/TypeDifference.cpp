#include "types/TypeDifference.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace dsymkit {
namespace {

/// Of unnamed types within each other. It also ends the cycles of damaged input.
constexpr int deepest = 16;
/// Empty if there is no difference.
using Difference = std::string;

std::string nameOf(DieInUnit type) { return type.die().text(DW_AT_name).str(); }

std::optional<DieInUnit> typeOf(DieInUnit user) {
  for (int depth = 0; depth < deepest * deepest; ++depth) {
    Value type = user.die().find(DW_AT_type, ValueKind::Reference);
    UnitGraph *holder = type ? user.unit->siblingAt(user.unit->input->target(type)) : nullptr;
    if (!holder)
      break;
    user = {holder, user.unit->input->target(type)};
    if (!isAliasTag(user.die().tag()))
      return user;
  }
  return std::nullopt;
}

std::string spell(std::optional<DieInUnit> type, int depth = 0) {
  if (!type || depth == deepest)
    return type ? "..." : "void";
  if (std::string name = nameOf(*type); !name.empty())
    return name;
  uint16_t tag = type->die().tag();
  if (isClassOrEnumTag(tag))
    return "(unnamed)";
  static const std::map<uint16_t, std::string> suffixes = {
      {DW_TAG_pointer_type, " *"},           {DW_TAG_reference_type, " &"},
      {DW_TAG_rvalue_reference_type, " &&"}, {DW_TAG_const_type, " const"},
      {DW_TAG_volatile_type, " volatile"},   {DW_TAG_array_type, "[]"},
      {DW_TAG_subroutine_type, "()"}};
  auto suffix = suffixes.find(tag);
  return spell(typeOf(*type), depth + 1) +
         (suffix != suffixes.end() ? suffix->second : " " + TagString(tag).str());
}

/// The children that every copy of a type has alike.
std::vector<DieInUnit> membersOf(DieInUnit type) {
  std::vector<DieInUnit> members;
  type.unit->input->forEachInSubtree(type.offset, [&](const Abbreviation &die, Cursor &cursor,
                                                      uint32_t depth, InputOffset offset) {
    die.skip(cursor);

    bool isOptional = die.tag == DW_TAG_subprogram
                          ? !die.has(HasVtableSlot) || die.has(IsArtificial)
                          : die.tag != DW_TAG_subrange_type && die.has(IsType);
    if (depth == 1 && !isOptional)
      members.push_back({type.unit, offset});
  });
  return members;
}

/// A unit may have only the static members that it uses, so those that `other` lacks are left out.
std::vector<DieInUnit> membersToCompare(DieInUnit type, DieInUnit other) {
  llvm::StringSet<> names;
  for (DieInUnit member : membersOf(other))
    names.insert(nameOf(member));
  std::vector<DieInUnit> members = membersOf(type);
  std::erase_if(members, [&](DieInUnit member) {
    return member.die().tag() != DW_TAG_subprogram && member.die().has(IsDeclaration) &&
           !names.contains(nameOf(member));
  });
  return members;
}

std::string describeMember(DieInUnit member) {
  uint16_t tag = member.die().tag();
  if (tag == DW_TAG_inheritance)
    return "base class '" + spell(typeOf(member)) + "'";
  std::string kind = tag == DW_TAG_subprogram         ? "virtual method"
                     : tag == DW_TAG_enumerator       ? "enumerator"
                     : tag == DW_TAG_subrange_type    ? "dimension"
                     : isTemplateParameterTag(tag)    ? "template argument"
                     : tag == DW_TAG_formal_parameter ? "parameter"
                                                      : "member";
  return nameOf(member).empty() || isTemplateParameterTag(tag) ? "a " + kind
                                                               : kind + " '" + nameOf(member) + "'";
}

std::string valueOf(DieInUnit holder, uint16_t attribute) {
  std::string text = "none";
  holder.die().forEachValue([&](const Value &value) {
    if (value.spec->name != attribute)
      return;
    if (value.spec->kind == ValueKind::Block || value.spec->kind == ValueKind::Expression)
      text = "bytes " + llvm::toHex(asText(value.block()));
    else if (value.spec->kind == ValueKind::Constant)
      text = value.spec->form == DW_FORM_sdata ? llvm::itostr(value.number)
                                               : llvm::utostr(value.number);
  });
  return text;
}

Difference contrast(const std::string &what, const std::string &first, const std::string &second) {
  return first == second
             ? ""
             : what + " is " + first + " in the first, and " + second + " in the second";
}

/// Compilers and DWARF versions differ in which attributes they write, and in what form.
bool areRecordedAlike(DieInUnit first, DieInUnit second, uint16_t attribute) {
  return llvm::any_of(std::array{ValueKind::Constant, ValueKind::Block, ValueKind::Expression},
                      [&](ValueKind kind) {
                        return first.die().find(attribute, kind) &&
                               second.die().find(attribute, kind);
                      });
}

Difference compareValues(DieInUnit first, DieInUnit second, bool onlyIfRecordedAlike) {
  constexpr std::pair<uint16_t, const char *> attributes[] = {
      {DW_AT_byte_size, "the size"},
      {DW_AT_data_member_location, "the offset"},
      {DW_AT_bit_size, "the width"},
      {DW_AT_data_bit_offset, "the bit offset"},
      {DW_AT_const_value, "the value"},
      {DW_AT_count, "the count"},
      {DW_AT_upper_bound, "the bound"},
      {DW_AT_vtable_elem_location, "the vtable slot"},
      {DW_AT_alignment, "the alignment"},
      {DW_AT_accessibility, "the access"},
      {DW_AT_calling_convention, "the way it is passed"}};
  // Only the units that use a static member's value record it.
  for (auto [attribute, what] : attributes)
    if (Difference found = contrast(what, valueOf(first, attribute), valueOf(second, attribute));
        !found.empty() && (areRecordedAlike(first, second, attribute) ||
                           (!onlyIfRecordedAlike && attribute != DW_AT_const_value)))
      return found;
  return "";
}

struct Comparer {
  Difference compareTypes(std::optional<DieInUnit> first, std::optional<DieInUnit> second,
                          int depth) const;
  Difference compareDies(DieInUnit first, DieInUnit second, int depth) const;

  /// Whether it is a difference that two named types are different variants.
  bool countsVariants;
  /// If it is set, only what breaks the one-definition rule counts, and variants are listed here.
  std::vector<Slot> *variants = nullptr;
};

PieceRef pieceOf(DieInUnit type) { return type.unit->pieceAt(type.offset); }

bool areOneType(std::optional<DieInUnit> first, std::optional<DieInUnit> second) {
  if (!first || !second)
    return !first && !second;
  PieceRef a = pieceOf(*first), b = pieceOf(*second);
  return a && b && (a->isLocal() ? &*a == &*b : a->slot == b->slot);
}

/// Two instances of a template can have one name, as `Box<Local>` has for the classes `Local` of
/// two functions.
bool haveSameArguments(DieInUnit first, DieInUnit second, int depth = 0) {
  auto argumentsOf = [](DieInUnit holder) {
    std::vector<DieInUnit> arguments = membersOf(holder);
    std::erase_if(arguments,
                  [](DieInUnit each) { return !isTemplateParameterTag(each.die().tag()); });
    return arguments;
  };
  return depth < deepest && std::ranges::equal(
                                argumentsOf(first), argumentsOf(second),
                                [&](DieInUnit a, DieInUnit b) {
                                  return areOneType(typeOf(a), typeOf(b)) &&
                                         haveSameArguments(a, b, depth + 1);
                                });
}

/// It does not go into a named type, which has a report of its own.
Difference Comparer::compareTypes(std::optional<DieInUnit> first, std::optional<DieInUnit> second,
                                  int depth) const {
  Difference spelled = contrast("the type", "'" + spell(first) + "'", "'" + spell(second) + "'");
  if (!spelled.empty() || !first || !second || depth == deepest)
    return spelled;
  if (areOneType(first, second))
    return "";
  std::string name = nameOf(*first);
  if (name.empty())
    return compareDies(*first, *second, depth + 1);
  PieceRef a = pieceOf(*first), b = pieceOf(*second);
  bool isLocal = !a || !b || a->isLocal() || b->isLocal();
  if (variants && !isLocal && !first->die().has(IsDeclaration) && !second->die().has(IsDeclaration))
    variants->push_back(a->slot);
  if (variants || (!countsVariants && !isLocal))
    return "";
  if (first->die().has(IsDeclaration) != second->die().has(IsDeclaration))
    return "one only declares '" + name + "', which has several definitions";
  return isLocal ? "'" + name + "' is local to each unit" : "each has its own '" + name + "'";
}

Difference Comparer::compareDies(DieInUnit first, DieInUnit second, int depth) const {
  if (Difference found = compareTypes(typeOf(first), typeOf(second), depth); !found.empty())
    return found;
  std::vector<DieInUnit> firsts = membersToCompare(first, second),
                         seconds = membersToCompare(second, first);
  for (auto [a, b] : llvm::zip(firsts, seconds)) {
    if (describeMember(a) != describeMember(b))
      return "the first has " + describeMember(a) + " where the second has " + describeMember(b);
    if (Difference found = depth < deepest ? compareDies(a, b, depth + 1) : ""; !found.empty())
      return "at " + describeMember(a) + ", " + found;
  }
  if (firsts.size() > seconds.size())
    return "only the first has " + describeMember(firsts[seconds.size()]);
  if (seconds.size() > firsts.size())
    return "only the second has " + describeMember(seconds[firsts.size()]);
  return compareValues(first, second, /*onlyIfRecordedAlike=*/variants != nullptr);
}

} // namespace

std::string describeDifference(DieInUnit first, DieInUnit second) {
  // On a cycle, every type has a member that is a variant, which would hide the cause of them all.
  Difference own = Comparer{false}.compareDies(first, second, 0);
  return own.empty() ? Comparer{true}.compareDies(first, second, 0) : own;
}

OdrViolation findOdrViolation(DieInUnit first, DieInUnit second) {
  OdrViolation violation;
  bool differs = !Comparer{false, &violation.through}.compareDies(first, second, 0).empty();
  violation.isDirect = differs && haveSameArguments(first, second);
  return violation;
}

} // namespace dsymkit
