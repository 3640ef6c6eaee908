#include "contents/References.h"

#include "support/DwarfNames.h"

#include "llvm/ADT/DenseMap.h"
#include <dwarf.h>

namespace dsymkit::verify {
namespace {

/// What a tag stands for. Nothing is said of a vendor's tag, or of one that has several uses.
enum class Kind : uint8_t { Function, Data, Type, Structure, Unknown };

Kind kindOf(uint16_t tag) {
  switch (tag) {
  case DW_TAG_subprogram:
  case DW_TAG_inlined_subroutine:
  case DW_TAG_entry_point:
    return Kind::Function;
  case DW_TAG_variable:
  case DW_TAG_member:
  case DW_TAG_formal_parameter:
  case DW_TAG_constant:
  case DW_TAG_enumerator:
  case DW_TAG_template_value_parameter:
    return Kind::Data;
  case DW_TAG_lexical_block:
  case DW_TAG_namespace:
  case DW_TAG_label:
  case DW_TAG_inheritance:
  case DW_TAG_call_site:
  case DW_TAG_call_site_parameter:
  case DW_TAG_imported_module:
    return Kind::Structure;
  default:
    return isUnitTag(tag) ? Kind::Structure : isTypeTag(tag) ? Kind::Type : Kind::Unknown;
  }
}

bool fits(uint16_t attribute, uint16_t fromTag, uint16_t toTag) {
  Kind to = kindOf(toTag);
  if (to == Kind::Unknown)
    return true;
  switch (attribute) {
  case DW_AT_type:
  case DW_AT_containing_type:
    return to == Kind::Type;
  case DW_AT_specification:
  case DW_AT_abstract_origin: {
    Kind from = kindOf(fromTag);
    return from == to || from == Kind::Structure || from == Kind::Unknown;
  }
  case DW_AT_call_origin:
    return to == Kind::Function || to == Kind::Data;
  default:
    return true;
  }
}

/// The attribute that a debugger follows to the end: the origin, or the type under an alias.
/// A pointer may lead to itself, as in Go's `type P *P`.
uint16_t chainAttributeOf(const DieAbbreviation &abbreviation) {
  if (abbreviation.originAttribute)
    return abbreviation.originAttribute;
  switch (abbreviation.tag) {
  case DW_TAG_typedef:
  case DW_TAG_const_type:
  case DW_TAG_volatile_type:
  case DW_TAG_restrict_type:
  case DW_TAG_atomic_type:
    return DW_AT_type;
  default:
    return 0;
  }
}

void reportCycle(ChainLink::Die at, Findings &findings) {
  const DieAbbreviation &abbreviation = *abbreviationAt(*at.unit, at.offset);
  auto describe = [&] {
    return describeAt(*at.unit, at.offset, 0,
                      concat(AttributeName{chainAttributeOf(abbreviation)}, " of a ",
                             tagName(abbreviation.tag), " leads back to it"));
  };
  findings.addLazily(Check::ReferenceCycle, describe, isFunctionTag(abbreviation.tag));
}

} // namespace

const DieAbbreviation *abbreviationAt(const Unit &unit, uint64_t offset) {
  if (offset >= unit.dieStarts.size() || !unit.dieStarts[offset])
    return nullptr;
  return unit.source.abbreviations->find(
      Cursor(unit.source.bytes, unit.source.order, offset).leb());
}

bool mayBeDie(const Unit &from, uint64_t sectionOffset) {
  const Unit *unit = findUnit(from.neighbours, sectionOffset);
  return unit && (unit->isUnreadable() || abbreviationAt(*unit, sectionOffset - unit->offset));
}

void checkReference(UnitContext &context, const Value &value) {
  AttributeName name{value.attribute};
  if (isInSharedFile(value.form))
    return;
  if (value.form == DW_FORM_ref_sig8) {
    if (context.program.code.isLinked && context.debugInfo.isWhole() &&
        !context.debugInfo.typeUnit(value.number))
      context.report(Check::ReferenceTarget, name, " names the type unit ", Hex{value.number},
                     ", which is absent");
    return;
  }

  const Unit *unit = &context.unit;
  uint64_t offset = value.number;
  if (value.form == DW_FORM_ref_addr) {
    // In a .dwp, the offset counts from where the unit's file was put, which is not recorded.
    if (unit->source.isSplit() && unit->splitFile.ends_with(".dwp"))
      return;
    unit =
        findUnit(unit->source.isInfo() ? unit->neighbours : context.debugInfo.infoUnits(), offset);
    if (unit && unit->isUnreadable())
      return;
    offset -= unit ? unit->offset : 0;
  }
  uint64_t sectionOffset = offset + (unit ? unit->offset : 0);
  const DieAbbreviation *target = unit ? abbreviationAt(*unit, offset) : nullptr;
  if (!target)
    return context.report(Check::ReferenceTarget, name, " leads to ", Hex{sectionOffset},
                          unit && offset >= unit->size ? ", outside the unit"
                                                       : ", where no DIE starts");
  if (!fits(value.attribute, context.tag(), target->tag))
    context.report(Check::ReferenceKind, name, " of a ", tagName(context.tag()), " leads to the ",
                   tagName(target->tag), " at ", Hex{sectionOffset});
  if (value.attribute == chainAttributeOf(*context.die.abbreviation()) && chainAttributeOf(*target))
    context.facts.links.push_back(
        {{&context.unit, context.die.offset()}, {unit, uint32_t(offset)}});
}

void checkCycles(std::span<const UnitFacts> units, Findings &findings) {
  // Each DIE has at most one link, so a walk that meets its own trail has found a cycle.
  struct Node {
    ChainLink::Die next;
    uint32_t walk = 0;
  };
  llvm::DenseMap<std::pair<const Unit *, uint32_t>, Node> nodes;
  for (const UnitFacts &facts : units)
    for (const ChainLink &link : facts.links)
      nodes.try_emplace({link.from.unit, link.from.offset}, Node{link.to});

  // Of the links of a cycle, at least one does not lead backwards within its unit.
  uint32_t walk = 0;
  for (const UnitFacts &facts : units) {
    for (const ChainLink &link : facts.links) {
      if (link.to.unit == link.from.unit && link.to.offset < link.from.offset)
        continue;
      ++walk;
      ChainLink::Die at = link.from;
      auto node = nodes.find({at.unit, at.offset});
      for (; node != nodes.end() && node->second.walk == 0;
           node = nodes.find({at.unit, at.offset})) {
        node->second.walk = walk;
        at = node->second.next;
      }
      if (node != nodes.end() && node->second.walk == walk)
        reportCycle(at, findings);
    }
  }
}

} // namespace dsymkit::verify
