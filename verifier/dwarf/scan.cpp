// libdwarf decodes the header, the abbreviations and every value. Only the step from one DIE to
// the next is ours: dwarf_siblingof_c reads a DIE's whole subtree again, so a walk with it is
// quadratic in the depth of the tree.

#include "dwarf/scan.h"

#include "dwarf/liveness.h"
#include "support/text.h"

#include <dwarf.h>

#include <utility>

namespace dsymkit::verify {
namespace {

/// What all DIEs with one abbreviation have in common.
struct Shape {
  struct Step {
    uint64_t fixedBytes;
    uint16_t thenForm;
  };
  std::vector<Step> steps; // up to the last attribute of varying size
  uint64_t trailingBytes = 0;

  uint16_t tag = 0;
  uint16_t linkageAttribute = 0;
  uint16_t originAttribute = 0;
  bool hasChildren = false;
  bool hasName = false;
  bool hasAddress = false;
  bool hasLocation = false;
  bool hasSourceDetail = false;
  bool isAlwaysDeclaration = false;
  bool hasDeclarationFlag = false;

  void note(const Attribute &attribute);
  bool isWorthKeeping() const;
};

void Shape::note(const Attribute &attribute) {
  switch (uint16_t name = attribute.name()) {
  case DW_AT_name:
    hasName = true;
    break;
  case DW_AT_linkage_name:
  case DW_AT_MIPS_linkage_name:
    linkageAttribute = name;
    break;
  case DW_AT_specification:
  case DW_AT_abstract_origin:
  case DW_AT_extension:
    originAttribute = name;
    break;
  case DW_AT_low_pc:
  case DW_AT_ranges:
    hasAddress = true;
    break;
  case DW_AT_location:
    hasLocation = true;
    break;
  case DW_AT_decl_file:
  case DW_AT_type:
    hasSourceDetail = true;
    break;
  case DW_AT_signature: // stands in for a type unit's definition
    isAlwaysDeclaration = true;
    break;
  case DW_AT_declaration:
    (attribute.declaredForm() == DW_FORM_flag_present ? isAlwaysDeclaration : hasDeclarationFlag) =
        true;
    break;
  default:
    break;
  }
}

bool Shape::isWorthKeeping() const {
  if (hasChildren || tag == DW_TAG_subprogram)
    return true;
  switch (tag) {
  case DW_TAG_formal_parameter:
  case DW_TAG_template_type_parameter:
  case DW_TAG_template_value_parameter:
  case DW_TAG_GNU_call_site:
    return false;
  default:
    return hasName || linkageAttribute || originAttribute || isAlwaysDeclaration ||
           tag == DW_TAG_namespace;
  }
}

Shape learnShape(const DieReader &die, FormSizes sizes) {
  Shape shape;
  shape.tag = die.tag();
  shape.hasChildren = die.hasChildren();
  for (const Attribute &attribute : die.attributes()) {
    shape.note(attribute);
    if (std::optional<unsigned> size = fixedSizeOf(attribute.declaredForm(), sizes))
      shape.trailingBytes += *size;
    else
      shape.steps.push_back({std::exchange(shape.trailingBytes, 0), attribute.declaredForm()});
  }
  return shape;
}

/// LLVM makes these up as operands of DW_OP_convert. No source names them, and none is indexed.
bool isSyntheticBaseType(const Die &die) {
  return die.tag == DW_TAG_base_type && die.name &&
         std::string_view(die.name).starts_with("DW_ATE_");
}

class Scanner {
public:
  Scanner(const UnitSource &source, const Image &program)
      : source(source), program(program),
        session({{sectionName(source.section), source.bytes},
                 {source.isSplit() ? ".debug_abbrev.dwo" : ".debug_abbrev", source.abbreviations},
                 {source.isSplit() ? ".debug_str.dwo" : ".debug_str", source.strings},
                 {source.isSplit() ? ".debug_str_offsets.dwo" : ".debug_str_offsets",
                  source.stringOffsets},
                 {".debug_line_str", source.lineStrings},
                 {".debug_addr", source.isSplit() ? "" : program.section(".debug_addr")}},
                program.byteOrder) {}

  Unit scan(const Skeletons &skeletons) {
    DieReader root = readHeader();
    readUnitAttributes(root);
    const Unit *skeleton = nullptr;
    if (source.isSplit() && !unit.isTypeUnit) {
      auto found = skeletons.find(unit.signature);
      if (found == skeletons.end()) // stale, so its addresses are not the program's
        return std::move(unit);
      skeleton = found->second;
    }
    locateTables(root, skeleton);
    walk(root.offset(), Liveness(program, tables));
    unit.finish();
    unit.ownBytes = source.mendedBytes;
    return std::move(unit);
  }

private:
  /// A DIE whose children are being read.
  struct Scope {
    uint32_t position = 0;
    bool isInFunction = false;
    bool hasCode = false;
  };

  DieReader readHeader();
  void readUnitAttributes(const DieReader &root);
  void locateTables(const DieReader &root, const Unit *skeleton);
  void walk(uint64_t rootOffset, const Liveness &liveness);
  Scope keep(uint32_t offset, const Shape &shape, Scope outer, const Liveness &liveness);
  uint64_t readOrigin(const Attribute &reference) const;

  DieReader dieAt(uint64_t offset) const {
    return {session,
            session.query<Dwarf_Die>(dwarf_offdie_b, session.get(), offset, source.isInfo())};
  }

  const UnitSource &source;
  const Image &program;
  Session session;
  Unit unit;
  Liveness::Tables tables;
};

DieReader Scanner::readHeader() {
  Dwarf_Die root = nullptr;
  Dwarf_Half addressSize = 0;
  Dwarf_Half offsetSize = 0;
  Dwarf_Sig8 signature{};
  session.call(dwarf_next_cu_header_e, session.get(), source.isInfo(), &root, nullptr,
               &tables.version, nullptr, &addressSize, &offsetSize, nullptr, &signature, nullptr,
               nullptr, nullptr);
  tables.sizes = {uint8_t(offsetSize), uint8_t(addressSize),
                  uint8_t(tables.version == 2 ? addressSize : offsetSize)};
  unit.offset = source.offset;
  unit.size = source.size;
  unit.signature = Cursor({signature.signature, sizeof signature}, program.byteOrder).fixed(8);
  return {session, root};
}

void Scanner::readUnitAttributes(const DieReader &root) {
  unit.isTypeUnit = root.tag() == DW_TAG_type_unit;
  if (Attribute language = root.attribute(DW_AT_language))
    unit.isSwift = language.number() == DW_LANG_Swift;
  for (uint16_t name : {DW_AT_addr_base, DW_AT_GNU_addr_base})
    if (Attribute base = root.attribute(name))
      unit.addressBase = base.offset();
  if (Attribute base = root.attribute(DW_AT_GNU_ranges_base))
    unit.rangesBase = base.offset();
  if (source.isSplit() && !unit.isTypeUnit)
    return;
  for (uint16_t name : {DW_AT_dwo_name, DW_AT_GNU_dwo_name}) {
    if (const char *file = root.text(name)) {
      const char *directory = file[0] == '/' ? nullptr : root.text(DW_AT_comp_dir);
      unit.dwoPath = directory ? concat(directory, "/", file) : file;
    }
  }
}

void Scanner::locateTables(const DieReader &root, const Unit *skeleton) {
  tables.addressBase = unit.addressBase;
  tables.ranges = tables.version >= 5 ? source.rangeLists : program.section(".debug_ranges");
  if (Attribute base = root.attribute(DW_AT_rnglists_base))
    tables.rangesBase = base.offset();
  if (skeleton) {
    uint64_t rangeListsHeaderSize = tables.sizes.offset == 8 ? 20 : 12;
    tables.addressBase = skeleton->addressBase;
    tables.rangesBase = tables.version >= 5 ? rangeListsHeaderSize : skeleton->rangesBase;
  }
}

void Scanner::walk(uint64_t rootOffset, const Liveness &liveness) {
  std::unordered_map<uint64_t, Shape> shapes;
  std::vector<Scope> scopes;
  Cursor cursor(source.bytes, program.byteOrder, rootOffset);
  do {
    uint32_t offset = cursor.position();
    uint64_t code = cursor.leb();
    if (code == 0) {
      scopes.pop_back();
      continue;
    }
    auto known = shapes.find(code);
    if (known == shapes.end())
      known = shapes.emplace(code, learnShape(dieAt(offset), tables.sizes)).first;
    const Shape &shape = known->second;
    for (const Shape::Step &step : shape.steps) {
      cursor.skip(step.fixedBytes);
      cursor.skipForm(step.thenForm, tables.sizes);
    }
    cursor.skip(shape.trailingBytes);

    ++unit.dieCount;
    if (scopes.empty() || shape.isWorthKeeping()) {
      Scope inner = keep(offset, shape, scopes.empty() ? Scope() : scopes.back(), liveness);
      if (shape.hasChildren)
        scopes.push_back(inner);
    }
  } while (!scopes.empty() && !cursor.atEnd());
}

Scanner::Scope Scanner::keep(uint32_t offset, const Shape &shape, Scope outer,
                             const Liveness &liveness) {
  Scope inner = outer;
  inner.position = unit.dies.size();
  Die &die = unit.dies.emplace_back();
  die.offset = offset;
  die.parent = outer.position;
  die.tag = shape.tag;

  DieReader reader = dieAt(offset);
  die.isDeclaration = shape.isAlwaysDeclaration ||
                      (shape.hasDeclarationFlag && reader.attribute(DW_AT_declaration).flag());
  unit.isLineTablesOnly &= die.isDeclaration || !(shape.hasSourceDetail || shape.linkageAttribute);
  auto nonEmptyText = [&](uint16_t attribute) {
    const char *text = reader.text(attribute);
    return text && *text ? text : nullptr;
  };
  if (shape.hasName)
    die.name = nonEmptyText(DW_AT_name);
  if (shape.linkageAttribute)
    die.linkageName = nonEmptyText(shape.linkageAttribute);
  if (shape.originAttribute)
    die.origin = readOrigin(reader.attribute(shape.originAttribute));

  // DWARF 5, section 6.1.1.1.
  switch (shape.tag) {
  case DW_TAG_subprogram:
    inner.isInFunction = true;
    die.needsEntry = inner.hasCode = shape.hasAddress && liveness.hasCode(reader);
    break;
  case DW_TAG_inlined_subroutine:
  case DW_TAG_label:
    die.needsEntry = shape.hasAddress && outer.hasCode;
    break;
  case DW_TAG_variable:
    die.needsEntry = shape.hasLocation && liveness.hasStorage(reader, outer.isInFunction);
    break;
  default:
    die.needsEntry =
        shape.tag == DW_TAG_namespace || (isTypeTag(shape.tag) && !isSyntheticBaseType(die));
  }
  die.needsEntry &= !die.isDeclaration;
  return inner;
}

uint64_t Scanner::readOrigin(const Attribute &reference) const {
  switch (reference.form()) {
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
}

} // namespace

Unit scanUnit(const UnitSource &source, const Image &program, const Skeletons &skeletons) try {
  return Scanner(source, program).scan(skeletons);
} catch (const InputError &error) {
  throw InputError("cannot read the unit at ", sectionName(source.section), "+", Hex{source.offset},
                   ": ", error.what());
}

} // namespace dsymkit::verify
