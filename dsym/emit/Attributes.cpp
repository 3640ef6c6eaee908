#include "emit/Attributes.h"

#include "emit/LineTables.h"
#include "emit/Macros.h"

namespace dsymkit {

void AttributeWriter::writeValue(const Step &step, uint64_t number, Bytes encoded,
                                 const FunctionCode &function) {
  const Unit &unit = *builder.unit;
  Buffer &out = builder[SectionId::Info];
  Value value{&step.input, number, encoded.data()};
  // A list outside any function may be for any of the unit's.
  auto codeOfList = [&] {
    return function ? function : FunctionCode{&builder.code->all().front(), builder.code};
  };
  switch (step.action) {
  case Action::CopyBlock:
    step.input.layout == Layout::Counted &&step.input.size ? out.sized(number, step.input.size)
                                                           : out.uleb(number);
    [[fallthrough]];
  case Action::Copy:
    return out.append(encoded);
  case Action::Uleb:
    return out.uleb(number);
  case Action::Sleb:
    return out.sleb(number);
  case Action::MovedFile:
    return writeMovedFile(number);
  case Action::CheckedReference:
    builder.graph->checkTarget(unit.target(value));
    return builder.referenceToAnyCopy(unit.target(value));
  case Action::ShortReference:
    return out.uleb(builder.placeOfEarlier(unit.target(value)).value);
  case Action::Path: {
    StringRef path = unit.string(value);
    std::optional<std::string> mapped = builder.mappedPath(path);
    return builder.writeString(mapped ? builder.strings.addCopy(*mapped)
                                      : builder.strings.addView(path));
  }
  case Action::LineString:
    return builder.relocated(SectionId::Info, Relocation::ShardLineString,
                             builder.lineStrings.add(unit, value));
  case Action::UnitReference:
    return builder.reference(SectionId::Info, DieForm::InUnit4, unit.target(value));
  case Action::Address:
  case Action::AddressIndex:
    return writeAddress(value, function, step.action == Action::AddressIndex);
  case Action::RangeList:
    return copyRangeList(builder, value, codeOfList());
  case Action::LocationList:
    return copyLocationList(builder, value, codeOfList());
  case Action::LocationListAndViews: {
    Cursor next = unit.cursorAt(unit.offsetOf(encoded.data() + encoded.size()));
    return copyLocationListAndViews(builder, value, readValue(next, (&step)[1].input).number,
                                    codeOfList());
  }
  case Action::LocationViews:
    unit.rejectDie(unit.offsetOf(encoded.data()), "location views follow no location list");
  case Action::LineTable:
    return builder.offsetOfLineTable(SectionId::Info);
  case Action::LineSequence:
    if (auto start = function && builder.lineTable ? builder.lineTable->sequenceOf(*function.first)
                                                   : std::nullopt)
      return builder.relocated(SectionId::Info, Relocation::LineTable, *start);
    return out.u32(noSequence);
  case Action::MacroInfo:
  case Action::Macros:
    return writeOffsetOfMacros(builder, SectionId::Info, number, step.action == Action::MacroInfo);
  default:
    return;
  }
}

void AttributeWriter::writeMovedFile(uint64_t number) {
  std::vector<PortableFile> &files = builder.shard->files;
  // The first file has no path, and stands for any that the unit does not have.
  if (files.empty()) {
    files.emplace_back();
    if (builder.unit->lineTable)
      originFiles.emplace(*builder.unit, *builder.unit->lineTable);
  }
  uint32_t position = 0;
  if (originFiles && number < originFiles->files.size() && !originFiles->files[number].name.empty())
    position = movedFiles.findOrAdd(number, [&] {
      files.push_back(portableFile(builder, *originFiles, number));
      return files.size() - 1;
    });
  builder.relocated(SectionId::Info, Relocation::MovedFile, position);
}

void AttributeWriter::writeAddress(const Value &value, const FunctionCode &function,
                                   bool isIndexed) {
  uint64_t address = builder.unit->address(value);
  // A vendor's attribute outside any function, such as the offset of a Go type, does not move.
  if (!function)
    return builder.address(SectionId::Info, address);
  // An address just past a range of a function belongs to that range, not to the next.
  bool isEnd = value.spec->name == DW_AT_high_pc || value.spec->name == DW_AT_call_return_pc;
  const CodeRange *code = function.around(address - isEnd);
  uint64_t linked = address + (code ? code : function.first)->shift;
  bool isStart = address == function.first->begin && !isEnd;
  if (isIndexed)
    return builder.writeAddressIndex(SectionId::Info, isStart
                                                          ? builder.indexOfFunction(*function.first)
                                                          : builder.indexOfAddress(linked));
  if (isStart)
    builder.noteSymbolUse(SectionId::Info, address);
  builder.address(SectionId::Info, linked);
}

} // namespace dsymkit
