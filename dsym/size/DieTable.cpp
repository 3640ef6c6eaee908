#include "size/DieTable.h"

namespace dsymkit::sizes {

DieTable::DieTable(const DebugInfo &info, Report &report) : info(info) {
  for (const Unit &unit : info.units()) {
    unitEnds.push_back(unit.firstDie.value);
    if (unit.isTypeUnit())
      typeOffsetBySignature.set(unit.signature, unit.signedType.value);
    try {
      scan(unit);
    } catch (const Error &error) {
      report.noteDamage(error.what());
    }
  }
  for (DieIndex die = 0; die < size(); ++die)
    while (firstInBlock.size() <= entries[die].offset / blockSize)
      firstInBlock.push_back(die);
}

void DieTable::scan(const Unit &unit) {
  Cursor cursor = unit.cursorAt(unit.firstDie);
  DieIndex parent = noDie;
  do {
    uint32_t offset = cursor.offset();
    if (const Abbreviation *abbreviation = unit.readCode(cursor)) {
      abbreviation->skip(cursor);
      entries.push_back(
          {offset, parent, info.numberOf(unit), abbreviation->tag, abbreviation->has(HasName)});
      parent = abbreviation->hasChildren ? size() - 1 : parent;
    } else {
      parent = entries[parent].parent;
    }
    unitEnds.back() = cursor.offset();
  } while (parent != noDie);
  if (!llvm::all_of(cursor.bytes(cursor.remaining()), [](uint8_t byte) { return byte == 0; }))
    unit.rejectDie(InputOffset(unitEnds.back()), "the unit goes on after its last DIE");
}

DieIndex DieTable::at(uint64_t offset) const {
  if (offset / blockSize >= firstInBlock.size())
    return noDie;
  DieIndex die = firstInBlock[offset / blockSize];
  while (die < size() && entries[die].offset < offset)
    ++die;
  return die < size() && entries[die].offset == offset ? die : noDie;
}

DieIndex DieTable::target(const Die &die, uint16_t attribute) const {
  if (Value reference = die.find(attribute, ValueKind::Reference))
    return at(die.unit->target(reference).value);
  if (die.has(HasSignature))
    if (Value signature = die.find(attribute, ValueKind::Signature))
      return at(typeOffsetBySignature.find(signature.number));
  return noDie;
}

DieIndex DieTable::originOf(const Die &die) const {
  if (die.has(HasOrigin))
    return target(die, die.has(HasSpecification) ? DW_AT_specification : DW_AT_abstract_origin);
  return die.has(HasSignature) ? target(die, DW_AT_signature) : noDie;
}

DieIndex DieTable::subjectOf(const Die &die) const {
  switch (die.tag()) {
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
  case DW_TAG_const_type:
  case DW_TAG_volatile_type:
  case DW_TAG_restrict_type:
  case DW_TAG_atomic_type:
  case DW_TAG_LLVM_ptrauth_type:
  case DW_TAG_array_type:
    return target(die, DW_AT_type);
  case DW_TAG_structure_type: {
    // Swift wraps an instance of a generic in a struct without a name, to give it a size.
    if (die.unit->language != DW_LANG_Swift || die.has(HasName) || !die.abbreviation->hasChildren)
      return noDie;
    Cursor cursor = die.values;
    die.abbreviation->skip(cursor);
    DieIndex member = at(cursor.offset());
    return member == noDie ? noDie : target(decode(member), DW_AT_type);
  }
  case DW_TAG_ptr_to_member_type:
    return target(die, DW_AT_containing_type);
  case DW_TAG_imported_declaration:
  case DW_TAG_imported_module:
    return target(die, DW_AT_import);
  default:
    return noDie;
  }
}

} // namespace dsymkit::sizes
