#include "emit/Lines.h"

#include "emit/LineRuns.h"
#include "support/Sort.h"

namespace dsymkit {
namespace {

class LineWriter {
public:
  LineWriter(Draft &draft, const LineHeader &header)
      : draft(draft), header(header), out(draft[Part::Line]) {}

  void writeHeader() {
    out.u16(header.encoding.version);
    if (header.encoding.version >= 5) {
      out.u8(header.encoding.addressSize);
      out.u8(0);
    }
    size_t start = out.beginLength();
    out.append(header.parameters);
    if (header.encoding.version >= 5) {
      writePathTable(header.directories);
      writePathTable(header.files);
    }
    out.endLength(start);
  }

  void beginSequence(const LineRun &run) {
    setAddress(run.linkedStart());
    setRegisters(run.first, {.isStatement = header.defaultIsStatement});
    out.u8(DW_LNS_copy);
    out.append({run.begin, run.end});
  }

  /// `run` must begin where `previous` ends.
  void continueSequence(const LineRun &previous, const LineRun &run) {
    setRegisters(run.first, previous.last);
    if (std::optional<uint8_t> code = specialCodeFor(previous.endAddress - previous.last.address)) {
      out.u8(*code);
    } else {
      advanceToEnd(previous);
      out.u8(DW_LNS_copy);
    }
    out.append({run.begin, run.end});
  }

  void endSequence(const LineRun &last) {
    advanceToEnd(last);
    extended(DW_LNE_end_sequence, 0);
  }

private:
  static bool isPooled(const AttributeSpec &column) {
    return column.kind == ValueKind::String && column.form != DW_FORM_string;
  }

  void writePathTable(const PathTable &table) {
    out.u8(table.columns.size());
    for (const AttributeSpec &column : table.columns) {
      out.uleb(column.name);
      out.uleb(isPooled(column) ? uint16_t(DW_FORM_line_strp) : column.form);
    }
    out.uleb(table.rows);
    for (const Value &cell : table.cells)
      writeCell(cell);
  }

  void writeCell(const Value &cell) {
    const AttributeSpec &column = *cell.spec;
    if (isPooled(column))
      return draft.hole(Part::Line, Fixup::LineString,
                        draft.lineStrings.addView(draft.unit->string(cell)));
    switch (column.layout) {
    case Layout::Terminated:
      return out.string(asText(cell.block()));
    case Layout::Uleb:
      return out.uleb(cell.number);
    case Layout::Sleb:
      return out.sleb(cell.number);
    case Layout::Counted:
      column.size ? out.sized(cell.number, column.size) : out.uleb(cell.number);
      return out.append(cell.block());
    default:
      out.append({cell.data, column.size});
    }
  }

  void advanceToEnd(const LineRun &run) {
    if (header.instructionLength == 1)
      withOperand(DW_LNS_advance_pc, run.endAddress - run.last.address);
    else
      setAddress(run.linkedEnd());
  }

  /// The one byte that moves the address, leaves the line, and appends a row, if there is one.
  std::optional<uint8_t> specialCodeFor(uint64_t distance) const {
    if (header.instructionLength != 1 || header.lineBase > 0 ||
        header.lineBase + header.lineRange <= 0 || distance > UINT8_MAX)
      return std::nullopt;
    uint64_t code = header.opcodeBase - header.lineBase + distance * header.lineRange;
    return code <= UINT8_MAX ? std::optional<uint8_t>(code) : std::nullopt;
  }

  /// All but the address.
  void setRegisters(const LineRow &row, const LineRegisters &before) {
    if (row.file != before.file)
      withOperand(DW_LNS_set_file, row.file);
    if (row.column != before.column)
      withOperand(DW_LNS_set_column, row.column);
    if (row.isa != before.isa)
      withOperand(DW_LNS_set_isa, row.isa);
    if (row.discriminator) {
      extended(DW_LNE_set_discriminator, llvm::getULEB128Size(row.discriminator));
      out.uleb(row.discriminator);
    }
    flag(DW_LNS_negate_stmt, row.isStatement != before.isStatement);
    flag(DW_LNS_set_basic_block, row.basicBlock);
    flag(DW_LNS_set_prologue_end, row.prologueEnd);
    flag(DW_LNS_set_epilogue_begin, row.epilogueBegin);
    out.u8(DW_LNS_advance_line);
    out.sleb(int64_t(row.line) - before.line);
  }

  void flag(uint8_t code, bool isSet) {
    if (isSet)
      out.u8(code);
  }
  void withOperand(uint8_t code, uint64_t operand) {
    out.u8(code);
    out.uleb(operand);
  }
  void extended(uint8_t code, unsigned operandSize) {
    withOperand(DW_LNS_extended_op, 1 + operandSize);
    out.u8(code);
  }
  void setAddress(uint64_t linked) {
    extended(DW_LNE_set_address, header.encoding.addressSize);
    draft.address(Part::Line, linked);
  }

  Draft &draft;
  const LineHeader &header;
  Buffer &out;
};

} // namespace

std::vector<uint32_t> writeLineTable(Draft &draft) {
  std::vector<uint32_t> sequences(draft.code->all().size(), noSequence);
  if (!draft.unit->lineTable)
    return sequences;
  LineHeader header(*draft.unit, *draft.unit->lineTable);
  std::vector<LineRun> runs = findLineRuns(header, *draft.code);
  std::vector<std::pair<uint64_t, uint32_t>> order;
  order.reserve(runs.size());
  for (const LineRun &run : runs)
    order.emplace_back(run.linkedStart(), order.size());
  sortByKey(std::span(order), [](const auto &run) { return run.first; });

  Buffer &out = draft[Part::Line];
  LineWriter writer(draft, header);
  size_t start = out.beginLength();
  writer.writeHeader();
  // Neighbours share a sequence, which is smaller and quicker to read. Folded code keeps its own,
  // because readers cannot search sequences that overlap in part.
  bool mayJoin = !draft.unit->abbreviations->namesLineSequences();
  const LineRun *previous = nullptr;
  bool mayContinue = false;
  uint64_t coveredEnd = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    const LineRun &run = runs[order[i].second];
    bool isAlone = coveredEnd <= run.linkedStart() &&
                   (i + 1 == order.size() || run.linkedEnd() <= order[i + 1].first);
    if (mayContinue && isAlone && previous->linkedEnd() == run.linkedStart()) {
      writer.continueSequence(*previous, run);
    } else {
      if (previous)
        writer.endSequence(*previous);
      uint32_t &sequence = sequences[run.code - draft.code->all().data()];
      sequence = std::min<uint32_t>(sequence, out.size());
      writer.beginSequence(run);
    }
    previous = &run;
    mayContinue = mayJoin && isAlone && run.last.address < run.endAddress;
    coveredEnd = std::max(coveredEnd, run.linkedEnd());
  }
  if (previous)
    writer.endSequence(*previous);
  out.endLength(start);
  return sequences;
}

} // namespace dsymkit
