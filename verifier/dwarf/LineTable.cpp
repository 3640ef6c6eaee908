#include "dwarf/LineTable.h"

#include <dwarf.h>

#include <algorithm>
#include <utility>

namespace dsymkit::verify {
namespace {

class Decoder {
public:
  Decoder(const Unit &unit, const CodeMap &code, const PathVisitor &visitPath, Findings &findings)
      : unit(unit), code(code), visitPath(visitPath), findings(findings), sizes(unit.tables.sizes) {
  }

  LineTable decode();

private:
  /// The registers that the checks need, and what is known of the sequence so far.
  struct State {
    uint64_t address = 0;
    uint64_t file = 1;
    uint32_t line = 1;
    uint64_t operation = 0; // within a VLIW instruction
    LineTable::Sequence sequence;
    bool hasRows = false;
    bool isDisordered = false;
    bool hasBadFile = false;
  };

  Cursor readHeader();
  void readOldPaths(Cursor &header);
  void readPaths(Cursor &header, bool areFiles);
  void addDirectory(std::string_view path);
  void addFile(std::string_view path, uint64_t directory);
  void run(Cursor program);
  void runStandard(uint8_t opcode, Cursor &program);
  void runExtended(Cursor &program);
  void advance(uint64_t operations);
  void advanceAsSpecial(uint8_t opcode);
  void addRow(bool endsSequence);
  void checkSequences();

  template <typename... Parts> void report(Check check, uint64_t offset, const Parts &...message) {
    findings.addLazily(check, [&] {
      return Finding{{unit.source.isSplit() ? ".debug_line.dwo" : ".debug_line", offset},
                     concat(message...),
                     unit.name()};
    });
  }

  const Unit &unit;
  const CodeMap &code;
  const PathVisitor &visitPath;
  Findings &findings;
  LineTable table;

  FormSizes sizes;
  uint8_t instructionSize = 1;
  uint8_t operationsPerInstruction = 1;
  int8_t lineBase = 0;
  uint8_t lineRange = 1;
  uint8_t opcodeBase = 1;
  std::string_view operandCounts;
  std::vector<std::string_view> directories;
  uint64_t opcodeOffset = 0;
  State state;
};

LineTable Decoder::decode() {
  opcodeOffset = *unit.tables.lineTableOffset;
  try {
    Cursor program = readHeader();
    table.hasHeader = true;
    run(program);
    table.isWhole = !state.hasRows;
    if (state.hasRows)
      report(Check::LineEnd, state.sequence.offset, "the last sequence has no end");
  } catch (const InputError &error) {
    report(Check::LineTable, opcodeOffset, "the ", table.hasHeader ? "program" : "header",
           " of the line table cannot be read: ", error.what());
  }
  checkSequences();
  return std::move(table);
}

/// Returns a cursor over the program.
Cursor Decoder::readHeader() {
  Cursor section(unit.source.lines, unit.source.order, opcodeOffset);
  auto [length, offsetSize] = section.initialLength();
  sizes.offset = offsetSize;
  Cursor rest = section.split(length);
  uint64_t version = rest.fixed(2);
  if (version < 2 || version > 5)
    throw InputError("version ", version, " is unknown");
  if (version >= 5) {
    if (uint64_t size = rest.fixed(1); size != sizes.address)
      throw InputError("its addresses have ", size, " bytes, and the unit's ", sizes.address);
    rest.skip(1);
  }
  Cursor header = rest.split(rest.fixed(offsetSize));
  instructionSize = header.fixed(1);
  if (version >= 4) // some producers write 0 for a machine that is not VLIW
    operationsPerInstruction = std::max<uint64_t>(header.fixed(1), 1);
  header.skip(1);
  lineBase = int8_t(header.fixed(1));
  lineRange = header.fixed(1);
  opcodeBase = header.fixed(1);
  if (opcodeBase == 0)
    throw InputError("its opcode base is zero");
  operandCounts = header.take(opcodeBase - 1);
  if (version >= 5) {
    readPaths(header, /*areFiles=*/false);
    readPaths(header, /*areFiles=*/true);
  } else {
    readOldPaths(header);
  }
  return rest;
}

void Decoder::readOldPaths(Cursor &header) {
  table.firstFile = 1;
  directories.emplace_back(); // the unit's own
  for (std::string_view path; !(path = header.string()).empty();)
    addDirectory(path);
  for (std::string_view path; !(path = header.string()).empty();) {
    addFile(path, header.leb());
    header.wideLeb(); // the time and the size
    header.wideLeb();
  }
}

void Decoder::readPaths(Cursor &header, bool areFiles) {
  std::vector<Value> fields(header.fixed(1));
  for (Value &field : fields)
    for (uint16_t *number : {&field.attribute, &field.form})
      *number = std::min<uint64_t>(header.leb(), UINT16_MAX);
  uint64_t count = header.leb();
  if (count > header.remaining())
    throw InputError("it claims ", count, areFiles ? " files" : " directories");
  for (; count != 0; --count) {
    const char *path = nullptr;
    uint64_t directory = 0;
    for (Value field : fields) {
      readValue(header, sizes, field);
      if (field.attribute == DW_LNCT_path && classOf(field.form) != FormClass::String)
        throw InputError("a path is not a string");
      if (field.attribute == DW_LNCT_path)
        path = unit.tables.textOf(field);
      else if (field.attribute == DW_LNCT_directory_index)
        directory = field.number;
    }
    std::string_view text = path ? path : "";
    areFiles ? addFile(text, directory) : addDirectory(text);
  }
}

void Decoder::addDirectory(std::string_view path) {
  directories.push_back(path);
  if (visitPath)
    visitPath(path);
}

void Decoder::addFile(std::string_view path, uint64_t directory) {
  bool hasDirectory = directory < directories.size();
  if (!hasDirectory && directory != 0)
    report(Check::FileIndex, opcodeOffset, "file ", table.firstFile + table.fileCount,
           " is in directory ", directory, ", which the line table does not have");
  if (path.ends_with("generated>"))
    table.sourcelessFiles.push_back(table.firstFile + table.fileCount);
  ++table.fileCount;
  if (!visitPath)
    return;
  if (!hasDirectory || path.starts_with('/') || directories[directory].empty())
    return visitPath(path);
  std::string_view parent = directories[directory];
  visitPath(concat(parent, parent.ends_with('/') ? "" : "/", path));
}

// A header may have zeros for the lengths that its program never uses.
void Decoder::advance(uint64_t operations) {
  if (instructionSize == 0 && operations != 0)
    throw InputError("its instruction length is zero");
  if (operationsPerInstruction != 1) {
    operations += state.operation;
    state.operation = operations % operationsPerInstruction;
    operations /= operationsPerInstruction;
  }
  state.address += operations * instructionSize;
}

void Decoder::advanceAsSpecial(uint8_t opcode) {
  if (lineRange == 0)
    throw InputError("its line range is zero");
  advance((opcode - opcodeBase) / lineRange);
}

void Decoder::run(Cursor program) {
  state.sequence.offset = program.position();
  while (!program.atEnd()) {
    opcodeOffset = program.position();
    uint8_t opcode = program.fixed(1);
    if (opcode >= opcodeBase) {
      advanceAsSpecial(opcode);
      state.line += lineBase + (opcode - opcodeBase) % lineRange;
      addRow(/*endsSequence=*/false);
    } else if (opcode == 0) {
      runExtended(program);
    } else {
      runStandard(opcode, program);
    }
  }
}

void Decoder::runStandard(uint8_t opcode, Cursor &program) {
  switch (opcode) {
  case DW_LNS_copy:
    return addRow(/*endsSequence=*/false);
  case DW_LNS_advance_pc:
    return advance(program.leb());
  case DW_LNS_advance_line:
    state.line += program.signedLeb();
    return;
  case DW_LNS_set_file:
    state.file = program.leb();
    return;
  case DW_LNS_const_add_pc:
    return advanceAsSpecial(255);
  case DW_LNS_fixed_advance_pc:
    state.address += program.fixed(2);
    state.operation = 0;
    return;
  // Readers know the operands of the standard's opcodes, whatever the header says.
  case DW_LNS_set_column:
  case DW_LNS_set_isa:
    program.wideLeb();
    return;
  default:
    if (opcode > DW_LNS_set_isa)
      for (uint8_t count = operandCounts[opcode - 1]; count != 0; --count)
        program.wideLeb();
  }
}

void Decoder::runExtended(Cursor &program) {
  Cursor operands = program.split(program.leb());
  if (operands.atEnd()) // padding
    return;
  switch (operands.fixed(1)) {
  case DW_LNE_end_sequence:
    if (state.hasRows) {
      addRow(/*endsSequence=*/true);
      table.sequences.push_back(state.sequence);
    }
    state = {};
    state.sequence.offset = program.position();
    return;
  case DW_LNE_set_address:
    if (operands.remaining() != sizes.address)
      throw InputError("an address has ", operands.remaining(), " bytes, not ", sizes.address);
    state.address = operands.fixed(sizes.address);
    state.operation = 0;
    if (!state.hasRows)
      state.sequence.isLive = code.isLinked && !code.isTombstone(state.address);
    return;
  case DW_LNE_define_file:
    table.fileCount += table.firstFile == 1;
    return;
  default:
    return;
  }
}

void Decoder::addRow(bool endsSequence) {
  LineTable::Sequence &sequence = state.sequence;
  uint64_t address = state.address & sizes.highestAddress();
  if (!std::exchange(state.hasRows, true))
    sequence.range = {address, address};
  if (address < sequence.range.high && sequence.isLive && !std::exchange(state.isDisordered, true))
    report(Check::LineOrder, opcodeOffset, "the address goes back from ", Hex{sequence.range.high},
           " to ", Hex{address});
  sequence.range.high = std::max(sequence.range.high, address);
  if (endsSequence)
    return;
  sequence.hasLine |= state.line != 0;
  if (!table.hasFile(state.file) && !std::exchange(state.hasBadFile, true))
    report(Check::FileIndex, opcodeOffset, "a row is in file ", state.file,
           ", which the line table does not have");
}

void Decoder::checkSequences() {
  std::vector<const LineTable::Sequence *> live;
  std::vector<AddressRange> rows;
  std::vector<AddressRange> lines;
  for (const LineTable::Sequence &sequence : table.sequences) {
    if (code.isDiscardedOverLiveCode(sequence.range))
      report(Check::DiscardedOverlap, sequence.offset, "the lines of discarded code, at ",
             sequence.range, ", cover live code");
    if (!sequence.isLive || sequence.range.size() == 0)
      continue;
    rows.push_back(sequence.range);
    if (sequence.hasLine)
      lines.push_back(sequence.range);
    if (sequence.range.low == 0) // where code starts at zero, this may still be discarded
      continue;
    live.push_back(&sequence);
    if (!code.holds(sequence.range))
      report(Check::RangeOutsideCode, sequence.offset, "the lines of ", sequence.range,
             " are outside the file's code");
  }
  table.rows = AddressSet(std::move(rows));
  table.lines = AddressSet(std::move(lines));

  // Folded functions have sequences that start together.
  std::ranges::sort(live, {}, &LineTable::Sequence::range);
  for (size_t i = 1; i < live.size(); ++i)
    if (AddressRange a = live[i - 1]->range, b = live[i]->range; a.low != b.low && b.low < a.high)
      report(Check::LineOrder, live[i]->offset, "the lines of ", b, " overlap those of ", a);
}

} // namespace

LineTable decodeLineTable(const Unit &unit, const CodeMap &code, const PathVisitor &visitPath,
                          Findings &findings) {
  return Decoder(unit, code, visitPath, findings).decode();
}

} // namespace dsymkit::verify
