// A walk over all DIEs picks those that an index can name. libdwarf then reads what the checks
// compare with an index: their tags, names and origins.

#include "dwarf/Scan.h"

#include "dwarf/LibdwarfView.h"
#include "dwarf/Liveness.h"
#include "support/DwarfNames.h"

#include "llvm/ADT/SetVector.h"
#include <dwarf.h>

namespace dsymkit::verify {
namespace {

bool isWorthKeeping(const DieAbbreviation &abbreviation) {
  if (abbreviation.hasChildren || abbreviation.tag == DW_TAG_subprogram)
    return true;
  switch (abbreviation.tag) {
  case DW_TAG_formal_parameter:
  case DW_TAG_template_type_parameter:
  case DW_TAG_template_value_parameter:
  case DW_TAG_GNU_call_site:
    return false;
  default:
    return abbreviation.hasName || abbreviation.linkageAttribute || abbreviation.originAttribute ||
           abbreviation.mayBeDeclaration || abbreviation.tag == DW_TAG_namespace;
  }
}

/// LLVM makes these up as operands of DW_OP_convert. No source names them, and none is indexed.
bool isSyntheticBaseType(const Die &die) {
  return die.tag == DW_TAG_base_type && die.name &&
         std::string_view(die.name).starts_with("DW_ATE_");
}

class Scanner {
public:
  Scanner(Unit &unit, const Image &program) : unit(unit), program(program), cursor(unit.source) {}

  void scan(const Skeletons &skeletons);
  uint32_t offset() const { return cursor.offset(); }

private:
  /// A DIE whose children are being read.
  struct Scope {
    uint32_t position = 0;
    bool isInFunction = false;
    bool hasCode = false;
  };

  bool readUnitDie(const Skeletons &skeletons);
  const char *text(uint16_t attribute) const;
  bool isFromDart() const;
  void readDwoPath();
  void walk();
  Scope keep(Scope outer);
  void readNames();
  uint64_t readOrigin(const Attribute &reference) const;

  Unit &unit;
  const Image &program;
  DieCursor cursor;
  std::vector<const DieAbbreviation *> abbreviations; // of each of the unit's `dies`
};

void Scanner::scan(const Skeletons &skeletons) {
  // Old versions of Xcode leave units that are only a header.
  if (!cursor.next() || !readUnitDie(skeletons))
    return;
  walk();
  readNames();
  unit.finish();
}

/// False for a stale split unit, whose addresses are not the program's.
bool Scanner::readUnitDie(const Skeletons &skeletons) {
  uint16_t tag = cursor.abbreviation()->tag;
  if (!isUnitTag(tag))
    throw Fault(Check::UnitData, "a unit cannot start with ", tagName(tag));
  unit.isTypeUnit = tag == DW_TAG_type_unit;
  if (const Value *id = cursor.find(DW_AT_GNU_dwo_id); id && unit.signature == 0)
    unit.signature = id->number;
  if (const Value *language = cursor.find(DW_AT_language))
    unit.language = language->number;
  if (unit.source.isSplit() && !unit.isTypeUnit) {
    auto found = skeletons.find(unit.signature);
    if (found == skeletons.end())
      return false;
    unit.skeleton = found->second;
  }
  unit.tables =
      UnitTables(unit.source, cursor, program, unit.skeleton ? &unit.skeleton->tables : nullptr);
  unit.isDart = isFromDart();
  // The reference to a Clang module looks like a skeleton, but there is no code to describe.
  bool isModuleReference = tag == DW_TAG_compile_unit && cursor.find(DW_AT_producer) &&
                           !cursor.find(DW_AT_GNU_addr_base) && !cursor.abbreviation()->hasAddress;
  if (!unit.skeleton && !isModuleReference)
    readDwoPath();
  return true;
}

const char *Scanner::text(uint16_t attribute) const {
  const Value *value = cursor.find(attribute);
  return value && classOf(value->form) == FormClass::String ? unit.tables.textOf(*value) : nullptr;
}

bool Scanner::isFromDart() const try {
  const char *producer = text(DW_AT_producer);
  return producer && std::string_view(producer) == "Dart VM";
} catch (const Fault &) {
  return false; // the check of values says why
}

void Scanner::readDwoPath() {
  for (uint16_t attribute : {DW_AT_dwo_name, DW_AT_GNU_dwo_name}) {
    if (const char *file = text(attribute)) {
      const char *directory = file[0] == '/' ? nullptr : text(DW_AT_comp_dir);
      unit.dwoPath = directory ? concat(directory, "/", file) : file;
    }
  }
}

void Scanner::walk() {
  unit.dieStarts.resize(unit.size);
  std::vector<Scope> scopes;
  do {
    const DieAbbreviation *abbreviation = cursor.abbreviation();
    if (!abbreviation) {
      scopes.pop_back();
      continue;
    }
    ++unit.dieCount;
    unit.dieStarts[cursor.offset()] = true;
    if (scopes.empty() || isWorthKeeping(*abbreviation)) {
      Scope inner = keep(scopes.empty() ? Scope() : scopes.back());
      if (abbreviation->hasChildren)
        scopes.push_back(inner);
    }
  } while (cursor.next());
}

Scanner::Scope Scanner::keep(Scope outer) {
  const DieAbbreviation &abbreviation = *cursor.abbreviation();
  abbreviations.push_back(&abbreviation);
  Scope inner = outer;
  inner.position = unit.dies.size();
  Die &die = unit.dies.emplace_back();
  die.offset = cursor.offset();
  die.parent = outer.position;
  die.tag = abbreviation.tag;
  if (abbreviation.mayBeDeclaration)
    die.isDeclaration = cursor.isSet(DW_AT_declaration) || cursor.find(DW_AT_signature);
  unit.isLineTablesOnly &=
      die.isDeclaration || !(abbreviation.hasSourceDetail || abbreviation.linkageAttribute);

  // DWARF 5, section 6.1.1.1.
  Liveness liveness(program, unit.tables);
  switch (die.tag) {
  case DW_TAG_subprogram:
    inner.isInFunction = true;
    die.isArtificial = cursor.isSet(DW_AT_artificial) || cursor.isSet(DW_AT_trampoline);
    die.hasLine = cursor.isSet(DW_AT_decl_line);
    die.needsEntry = inner.hasCode = abbreviation.hasAddress && liveness.hasCode(cursor);
    break;
  case DW_TAG_inlined_subroutine:
  case DW_TAG_label:
    die.needsEntry = abbreviation.hasAddress && outer.hasCode;
    break;
  case DW_TAG_variable:
    die.needsEntry = liveness.hasStorage(cursor, outer.isInFunction);
    break;
  default:
    die.needsEntry = die.tag == DW_TAG_namespace || isTypeTag(die.tag);
  }
  die.needsEntry &= !die.isDeclaration;
  return inner;
}

void Scanner::readNames() {
  llvm::SetVector<const DieAbbreviation *> used(abbreviations.begin(), abbreviations.end());
  LibdwarfView view(unit.source, used.getArrayRef());
  for (size_t i = 0; i < unit.dies.size(); ++i) {
    const DieAbbreviation &abbreviation = *abbreviations[i];
    if (!abbreviation.hasName && !abbreviation.linkageAttribute && !abbreviation.originAttribute)
      continue;
    Die &die = unit.dies[i];
    DieReader reader = view.dieAt(die.offset);
    die.tag = reader.tag();
    if (abbreviation.hasName)
      die.name = view.text(reader, DW_AT_name);
    if (abbreviation.linkageAttribute)
      die.linkageName = view.text(reader, abbreviation.linkageAttribute);
    if (abbreviation.originAttribute)
      die.origin = readOrigin(reader.attribute(abbreviation.originAttribute));
    die.needsEntry &= !isSyntheticBaseType(die);
  }
}

uint64_t Scanner::readOrigin(const Attribute &reference) const try {
  switch (reference ? reference.form() : 0) {
  case DW_FORM_ref_addr:
    return reference.offset() - unit.offset;
  case DW_FORM_ref1:
  case DW_FORM_ref2:
  case DW_FORM_ref4:
  case DW_FORM_ref8:
  case DW_FORM_ref_udata:
    return reference.offset();
  default: // in a type unit or another file
    return 0;
  }
} catch (const InputError &) {
  return 0; // the checks of references say why
}

} // namespace

Unit scanUnit(UnitSource source, const Image &program, const Skeletons &skeletons) {
  Unit unit;
  unit.offset = source.offset;
  unit.size = source.bytes.size();
  unit.signature = source.header.signature;
  unit.isTypeUnit = source.header.isOfTypeUnit();
  unit.source = std::move(source);
  if (unit.source.fault)
    return unit;
  Scanner scanner(unit, program);
  try {
    scanner.scan(skeletons);
  } catch (const InputError &error) {
    unit.source.fault =
        std::make_shared<Fault>(checkOf(error, Check::UnitData), "at ",
                                Hex{unit.offset + scanner.offset()}, ", ", error.what());
    unit.dies = {};
    unit.dwoPath.clear();
  }
  return unit;
}

} // namespace dsymkit::verify
