#include "dwarf/Unit.h"

#include <dwarf.h>

#include <algorithm>

namespace dsymkit::verify {

/// Compilers chain at most three origins. The bound ends a cycle.
constexpr int maxOrigins = 16;

constexpr uint64_t pageSize = 64;

void Unit::finish() {
  dies.shrink_to_fit();
  for (uint32_t position = 0; position < dies.size(); ++position)
    firstDieOfPage.resize(dies[position].offset / pageSize + 1, position);
}

DieRef DieRef::origin() const {
  if (die->origin == 0)
    return {};
  return die->origin < unit->size ? findDie(*unit, die->origin)
                                  : findDie(unit->neighbours, unit->offset + die->origin);
}

DieRef DieRef::firstDeclaration() const {
  DieRef last = *this;
  DieRef next = origin();
  for (int hops = 0; next && hops < maxOrigins; ++hops, next = next.origin())
    last = next;
  return last;
}

const Unit *findUnit(std::span<const Unit> units, uint64_t sectionOffset) {
  auto found = std::partition_point(units.begin(), units.end(), [&](const Unit &unit) {
    return unit.offset + unit.size <= sectionOffset;
  });
  return found != units.end() && found->offset <= sectionOffset ? &*found : nullptr;
}

DieRef findDie(const Unit &unit, uint64_t unitOffset) {
  if (unitOffset / pageSize >= unit.firstDieOfPage.size())
    return {};
  const Die *die = &unit.dies[unit.firstDieOfPage[unitOffset / pageSize]];
  while (die->offset < unitOffset && die != &unit.dies.back())
    ++die;
  return die->offset == unitOffset ? DieRef{&unit, die} : DieRef();
}

DieRef findDie(std::span<const Unit> units, uint64_t sectionOffset) {
  const Unit *unit = findUnit(units, sectionOffset);
  return unit ? findDie(*unit, sectionOffset - unit->offset) : DieRef();
}

DieNames namesOf(DieRef die) {
  DieNames names;
  bool isNamespace = die->tag == DW_TAG_namespace;
  for (int hops = 0; die && hops <= maxOrigins; ++hops, die = die.origin()) {
    if (!names.name)
      names.name = die->name;
    if (!names.linkageName)
      names.linkageName = die->linkageName;
  }
  if (!names.name && isNamespace)
    names.name = "(anonymous namespace)";
  return names;
}

bool inherits(DieRef die, bool Die::*flag) {
  for (int hops = 0; die && hops <= maxOrigins; ++hops, die = die.origin())
    if (die.die->*flag)
      return true;
  return false;
}

std::string qualifiedName(DieRef die) {
  // Keeps a message short, and cheap, however deep the DIE is.
  constexpr int maxScopes = 32;
  std::string qualified;
  for (int scopes = 0; !die.isUnitDie(); ++scopes, die = die.firstDeclaration().parent()) {
    if (scopes == maxScopes)
      return "...::" + qualified;
    if (die->tag == DW_TAG_lexical_block && scopes != 0)
      continue;
    DieNames names = namesOf(die);
    const char *name = names.name ? names.name : names.linkageName;
    qualified.insert(0, scopes == 0 ? "" : "::").insert(0, name ? name : "(unnamed)");
  }
  return qualified;
}

bool isUnitTag(uint16_t tag) {
  return tag == DW_TAG_compile_unit || tag == DW_TAG_type_unit || tag == DW_TAG_partial_unit ||
         tag == DW_TAG_skeleton_unit;
}

bool isFunctionTag(uint16_t tag) {
  return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
}

bool isTypeTag(uint16_t tag) {
  switch (tag) {
  case DW_TAG_array_type:
  case DW_TAG_atomic_type:
  case DW_TAG_base_type:
  case DW_TAG_class_type:
  case DW_TAG_coarray_type:
  case DW_TAG_const_type:
  case DW_TAG_dynamic_type:
  case DW_TAG_enumeration_type:
  case DW_TAG_file_type:
  case DW_TAG_immutable_type:
  case DW_TAG_interface_type:
  case DW_TAG_packed_type:
  case DW_TAG_pointer_type:
  case DW_TAG_ptr_to_member_type:
  case DW_TAG_reference_type:
  case DW_TAG_restrict_type:
  case DW_TAG_rvalue_reference_type:
  case DW_TAG_set_type:
  case DW_TAG_shared_type:
  case DW_TAG_string_type:
  case DW_TAG_structure_type:
  case DW_TAG_subrange_type:
  case DW_TAG_subroutine_type:
  case DW_TAG_template_alias:
  case DW_TAG_typedef:
  case DW_TAG_union_type:
  case DW_TAG_unspecified_type:
  case DW_TAG_volatile_type:
    return true;
  default:
    return false;
  }
}

} // namespace dsymkit::verify
