#include "select/TypeDifference.h"

#include "llvm/ADT/StringExtras.h"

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
    bool isOptional =
        die.tag == DW_TAG_subprogram
            ? !die.has(HasVtableSlot) || die.has(IsArtificial)
            : die.tag != DW_TAG_subrange_type && (isType(Tag(die.tag)) || isAliasTag(die.tag));
    if (depth == 1 && !isOptional)
      members.push_back({type.unit, offset});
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

Difference compareValues(DieInUnit first, DieInUnit second) {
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
  bool lacksValue = !first.die().has(HasConstValue) || !second.die().has(HasConstValue);
  for (auto [attribute, what] : attributes)
    if (Difference found = contrast(what, valueOf(first, attribute), valueOf(second, attribute));
        !found.empty() && !(attribute == DW_AT_const_value && lacksValue))
      return found;
  return "";
}

struct Comparer {
  Difference compareTypes(std::optional<DieInUnit> first, std::optional<DieInUnit> second,
                          int depth) const;
  Difference compareDies(DieInUnit first, DieInUnit second, int depth) const;

  /// Whether it is a difference that two named types are different variants.
  bool countsVariants;
};

/// It does not go into a named type, which has a report of its own.
Difference Comparer::compareTypes(std::optional<DieInUnit> first, std::optional<DieInUnit> second,
                                  int depth) const {
  Difference spelled = contrast("the type", "'" + spell(first) + "'", "'" + spell(second) + "'");
  if (!spelled.empty() || !first || !second || depth == deepest)
    return spelled;
  PieceRef a = first->unit->pieceAt(first->offset), b = second->unit->pieceAt(second->offset);
  if (a && b && (a->isLocal() ? &*a == &*b : a->slot == b->slot))
    return "";
  std::string name = nameOf(*first);
  if (name.empty())
    return compareDies(*first, *second, depth + 1);
  if (!countsVariants && a && b && !a->isLocal() && !b->isLocal())
    return "";
  if (first->die().has(IsDeclaration) != second->die().has(IsDeclaration))
    return "one only declares '" + name + "', which has several definitions";
  bool isLocal = !a || !b || a->isLocal() || b->isLocal();
  return isLocal ? "'" + name + "' is local to each unit" : "each has its own '" + name + "'";
}

Difference Comparer::compareDies(DieInUnit first, DieInUnit second, int depth) const {
  if (Difference found = compareTypes(typeOf(first), typeOf(second), depth); !found.empty())
    return found;
  std::vector<DieInUnit> firsts = membersOf(first), seconds = membersOf(second);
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
  return compareValues(first, second);
}

} // namespace

std::string describeDifference(DieInUnit first, DieInUnit second) {
  // On a cycle, every type has a member that is a variant, which would hide the cause of them all.
  Difference own = Comparer{false}.compareDies(first, second, 0);
  return own.empty() ? Comparer{true}.compareDies(first, second, 0) : own;
}

} // namespace dsymkit
