#include "compare/Facts.h"

#include "compare/TypeParts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFAcceleratorTable.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugArangeSet.h"
#include "llvm/DebugInfo/DWARF/LowLevel/DWARFExpression.h"
#include "llvm/Object/MachO.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace dsymkit::compare {
using namespace llvm;
using namespace llvm::dwarf;
namespace {

DWARFDie follow(DWARFDie die, Attribute attr) { return die.getAttributeValueAsReferencedDie(attr); }

// Units spell one type through different typedefs, so types are compared with typedefs removed.
DWARFDie withoutTypedefs(DWARFDie die) {
  for (int hops = 0; hops < 64 && die && die.getTag() == DW_TAG_typedef; ++hops)
    die = follow(die, DW_AT_type);
  return die;
}

DWARFDie underlyingTypeOf(DWARFDie die) { return withoutTypedefs(follow(die, DW_AT_type)); }

bool isCode(DWARFDie die) {
  return is_contained({DW_TAG_formal_parameter, DW_TAG_variable, DW_TAG_lexical_block, DW_TAG_label,
                       DW_TAG_inlined_subroutine, DW_TAG_call_site, DW_TAG_call_site_parameter,
                       DW_TAG_GNU_call_site, DW_TAG_GNU_call_site_parameter},
                      die.getTag());
}

class FactWriter {
public:
  FactWriter(const Image &image, FactVisitor visit)
      : image(image), context(*image.dwarf), visit(visit) {}

  void printAll();

private:
  std::string describe(DWARFDie die, int depth = 0);
  void printExpression(raw_ostream &os, ArrayRef<uint8_t> bytes, DWARFUnit &unit);
  void printLocations(raw_ostream &os, DWARFDie die, Attribute attr);
  void printAttributes(raw_ostream &os, DWARFDie die);
  void printCode(DWARFDie root, const std::string &owner);
  void printType(DWARFDie die);
  void printUnit(DWARFUnit &unit);
  void printName(StringRef name, DWARFDie die);
  void printNames();
  void printAddressRanges();
  void printSymbols();

  /// Hands over what was written to `out` since the last fact.
  void endFact(Fact fact) {
    fact.text = line;
    fact.untyped = untyped;
    visit(fact);
    line.clear();
    untyped.clear();
  }

  const Image &image;
  DWARFContext &context;
  FactVisitor visit;
  DenseMap<uint64_t, std::string> descriptions;
  std::string line, untyped;
  raw_string_ostream out{line};
};

// A scoped name for named DIEs, and the structure of unnamed ones. Long names end in a hash.
std::string FactWriter::describe(DWARFDie die, int depth) {
  if (!die)
    return "void";
  if (depth > 64)
    return "...";
  if (auto it = descriptions.find(die.getOffset()); it != descriptions.end())
    return it->second;
  DWARFDie decl = declarationOf(die);
  std::string text;
  if (const char *name = decl.getShortName()) {
    DWARFDie scope = decl.getParent();
    while (scope && scope.getTag() == DW_TAG_lexical_block)
      scope = scope.getParent();
    text = scope && !isUnitType(scope.getTag()) ? describe(scope, depth + 1) + "::" + name : name;
    if (isType(decl.getTag()) && !StringRef(name).ends_with(">")) // -gsimple-template-names
      for (DWARFDie child : decl.children())
        if (child.getTag() == DW_TAG_template_type_parameter ||
            child.getTag() == DW_TAG_template_value_parameter)
          text += "<" + describe(underlyingTypeOf(child), depth + 1) + " " +
                  utostr(toUnsigned(child.find(DW_AT_const_value), 0)) + ">";
  } else {
    text = TagString(decl.getTag()).substr(7).str();
    if (decl.getTag() == DW_TAG_class_type)
      text = "structure_type";
    // A declaration of an enumeration lacks the underlying type, which Types.cpp compares.
    if (decl.find(DW_AT_type) &&
        !is_contained({DW_TAG_subprogram, DW_TAG_enumeration_type}, decl.getTag()))
      text += "(" + describe(underlyingTypeOf(decl), depth + 1) + ")";
    if (decl.getTag() == DW_TAG_array_type || decl.getTag() == DW_TAG_subroutine_type)
      for (DWARFDie child : decl.children())
        text += "[" + describe(underlyingTypeOf(child), depth + 1) + " " +
                utostr(toUnsigned(child.find(DW_AT_count), 0)) + "]";
  }
  if (text.size() > 100)
    text = text.substr(0, 80) + "#" + utohexstr(xxh3_64bits(text));
  return descriptions[die.getOffset()] = text;
}

void FactWriter::printExpression(raw_ostream &os, ArrayRef<uint8_t> bytes, DWARFUnit &unit) {
  uint8_t addressSize = unit.getAddressByteSize();
  uint64_t start = 0;
  for (const auto &op :
       DWARFExpression(DataExtractor(bytes, true, addressSize), addressSize, DWARF32)) {
    if (op.isError()) {
      os << "undecodable;";
      return;
    }
    if (op.getCode() == DW_OP_addrx) {
      auto address = unit.getAddrOffsetSectionItem(op.getRawOperand(0));
      os << "addr " << (address ? utohexstr(address->Address) : "missing");
    } else if (op.getCode() == DW_OP_addr) {
      os << "addr " << utohexstr(op.getRawOperand(0));
    } else if (op.getCode() == DW_OP_convert && op.getRawOperand(0)) {
      os << "convert " << describe(unit.getDIEForOffset(unit.getOffset() + op.getRawOperand(0)));
    } else if (op.getCode() == DW_OP_bra || op.getCode() == DW_OP_skip) {
      os << OperationEncodingString(op.getCode());
    } else {
      os << toHex(bytes.slice(start, op.getEndOffset() - start));
    }
    os << ";";
    start = op.getEndOffset();
  }
}

void FactWriter::printLocations(raw_ostream &os, DWARFDie die, Attribute attr) {
  auto locations = die.getLocations(attr);
  if (!locations) {
    os << toString(locations.takeError());
    return;
  }
  for (const DWARFLocationExpression &location : *locations) {
    if (location.Range && location.Range->LowPC == location.Range->HighPC)
      continue;
    if (location.Range)
      os << utohexstr(location.Range->LowPC) << "-" << utohexstr(location.Range->HighPC) << ":";
    printExpression(os, location.Expr, *die.getDwarfUnit());
  }
}

void FactWriter::printAttributes(raw_ostream &os, DWARFDie die) {
  std::map<StringRef, std::string> values;
  for (const DWARFAttribute &attr : die.attributes()) {
    if (is_contained(
            {DW_AT_sibling, DW_AT_low_pc, DW_AT_high_pc, DW_AT_ranges, DW_AT_LLVM_stmt_sequence},
            attr.Attr))
      continue;
    raw_string_ostream value(values[AttributeString(attr.Attr)]);
    const DWARFFormValue &form = attr.Value;
    if (attr.Attr == DW_AT_decl_file || attr.Attr == DW_AT_call_file)
      value << sys::path::filename(
          form.getAsFile(DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath).value_or("?"));
    else if (form.isFormClass(DWARFFormValue::FC_Reference))
      value << describe(withoutTypedefs(die.getAttributeValueAsReferencedDie(form)));
    else if (form.isFormClass(DWARFFormValue::FC_String))
      value << utohexstr(xxh3_64bits(toStringRef(form)));
    else if (form.isFormClass(DWARFFormValue::FC_Address))
      value << utohexstr(toAddress(form, 0));
    else if (attr.Attr == DW_AT_location || attr.Attr == DW_AT_frame_base ||
             form.getForm() == DW_FORM_exprloc)
      printLocations(value, die, attr.Attr);
    else if (auto block = form.getAsBlock())
      value << toHex(*block);
    else
      value << form.getRawUValue();
  }
  if (auto location = values.find("DW_AT_location"); location != values.end())
    untyped += location->second;
  for (const auto &[name, value] : values)
    os << " " << name.substr(6) << "=" << value;
}

void FactWriter::printCode(DWARFDie root, const std::string &owner) {
  SmallVector<std::pair<DWARFDie, size_t>> pending{{root, 0}};
  while (!pending.empty()) {
    auto [die, depth] = pending.pop_back_val();
    out << owner << " " << depth << " " << TagString(die.getTag()).substr(7) << " " << describe(die)
        << " : " << describe(underlyingTypeOf(declarationOf(die)));
    size_t typesEnd = line.size();
    if (auto ranges = die.getAddressRanges()) {
      for (const DWARFAddressRange &range : *ranges)
        out << " " << utohexstr(range.LowPC) << "-" << utohexstr(range.HighPC);
    } else {
      out << " " << toString(ranges.takeError());
    }
    untyped = owner + " " + utostr(depth) + " " + StringRef(die.getShortName()).str() +
              line.substr(typesEnd);
    printAttributes(out, die);
    endFact({.kind = FactKind::Code, .die = die});
    for (DWARFDie child : die.children())
      if (isCode(child))
        pending.emplace_back(child, depth + 1);
  }
}

void FactWriter::printType(DWARFDie die) {
  std::string members;
  for (DWARFDie child : die.children())
    if (is_contained({DW_TAG_member, DW_TAG_inheritance, DW_TAG_enumerator}, child.getTag()) &&
        !child.find(DW_AT_declaration))
      members +=
          (Twine(toStringRef(child.find(DW_AT_name))) + ":" + describe(underlyingTypeOf(child)) +
           "@" +
           utostr(toUnsigned(child.find({DW_AT_data_member_location, DW_AT_data_bit_offset}), 0)) +
           "=" + utostr(toUnsigned(child.find(DW_AT_const_value), 0)) + " ")
              .str();
  out << describe(die) << " size=" << toUnsigned(die.find(DW_AT_byte_size), 0)
      << " is=" << describe(underlyingTypeOf(die))
      << " members=" << utohexstr(xxh3_64bits(members));
  endFact({.kind = FactKind::Type, .die = die});
}

void FactWriter::printUnit(DWARFUnit &unit) {
  for (const DWARFDebugInfoEntry &entry : unit.dies()) {
    DWARFDie die(&unit, &entry);
    if (die.getTag() == DW_TAG_subprogram && die.find(DW_AT_low_pc))
      printCode(die, utohexstr(toAddress(die.find(DW_AT_low_pc), 0)));
    else if (die.getTag() == DW_TAG_variable && die.find(DW_AT_location) &&
             (isUnitType(die.getParent().getTag()) || die.getParent().getTag() == DW_TAG_namespace))
      printCode(die, "global");
    else if (isType(die.getTag()) && die.getShortName() && !die.find(DW_AT_declaration))
      printType(die);
  }
  if (const auto *table = context.getLineTableForUnit(&unit))
    for (const DWARFDebugLine::Row &row : table->Rows) {
      if (row.EndSequence)
        continue;
      std::string file;
      table->getFileNameByIndex(row.File, "", DILineInfoSpecifier::FileLineInfoKind::BaseNameOnly,
                                file);
      out << utohexstr(row.Address.Address) << " " << file << ":" << row.Line << ":" << row.Column
          << (row.IsStmt ? " stmt" : "") << (row.PrologueEnd ? " prologue_end" : "");
      endFact({.kind = FactKind::Line, .start = row.Address.Address});
    }
}

void FactWriter::printName(StringRef name, DWARFDie die) {
  if (die && isType(die.getTag()) && die.find(DW_AT_declaration))
    return;
  // dsymutil lists a GNU call site under its callee's name, because it has a DW_AT_low_pc.
  if (die && die.getTag() == DW_TAG_GNU_call_site)
    return;
  std::string address = utohexstr(die ? toAddress(die.find(DW_AT_low_pc), 0) : 0);
  out << name.take_front(60) << "#" << utohexstr(xxh3_64bits(name)) << " ";
  untyped = line + address;
  out << (die ? describe(die) : "dangling") << " " << address;
  endFact({.kind = FactKind::Name, .die = die});
}

void FactWriter::printNames() {
  for (const DWARFDebugNames::NameIndex &index : context.getDebugNames())
    for (const DWARFDebugNames::NameTableEntry &name : index)
      for (uint64_t offset = name.getEntryOffset();;) {
        auto entry = index.getEntry(&offset);
        if (!entry) {
          consumeError(entry.takeError());
          break;
        }
        printName(name.getString(), context.getDIEForOffset(entry->getCUOffset().value_or(0) +
                                                            entry->getDIEUnitOffset().value_or(0)));
      }
  for (const AppleAcceleratorTable *table :
       {&context.getAppleNames(), &context.getAppleTypes(), &context.getAppleNamespaces(),
        &context.getAppleObjC()})
    for (const auto &entry : table->entries())
      printName(entry.readName().value_or(""),
                context.getDIEForOffset(entry.BaseEntry.getDIESectionOffset().value_or(0)));
}

// Adjacent ranges are joined, since writers differ in whether they join them.
void FactWriter::printAddressRanges() {
  for (const AddressRange &range : unitRangesOf(context)) {
    out << utohexstr(range.start()) << "-" << utohexstr(range.end());
    endFact({.kind = FactKind::AddressRange, .start = range.start(), .end = range.end()});
  }
}

void FactWriter::printSymbols() {
  for (const object::SymbolRef &symbol : image.object->symbols()) {
    if (unwrap(symbol.getType()) == object::SymbolRef::ST_Debug)
      continue;
    out << utohexstr(unwrap(symbol.getAddress())) << " " << unwrap(symbol.getName())
        << " flags=" << utohexstr(unwrap(symbol.getFlags()));
    if (auto section = unwrap(symbol.getSection()); section != image.object->section_end())
      out << " in " << unwrap(section->getName());
    endFact({FactKind::Symbol});
  }
}

void FactWriter::printAll() {
  if (const auto *machO = dyn_cast<object::MachOObjectFile>(image.object.get()))
    visit({FactKind::Uuid, toHex(machO->getUuid())});
  printSymbols();
  for (const auto &unit : context.compile_units())
    printUnit(*unit);
  printNames();
  printAddressRanges();
}

} // namespace

AddressRanges unitRangesOf(DWARFContext &context) {
  DWARFDataExtractor data(context.getDWARFObj().getArangesSection(), true, 0);
  AddressRanges covered;
  DWARFDebugArangeSet set;
  for (uint64_t offset = 0;
       data.isValidOffset(offset) && !errorToBool(set.extract(data, &offset, consumeError));)
    for (const auto &range : set.descriptors())
      covered.insert({range.Address, range.getEndAddress()});
  return covered;
}

void forEachFact(const Image &image, FactVisitor visit) { FactWriter(image, visit).printAll(); }

} // namespace dsymkit::compare
