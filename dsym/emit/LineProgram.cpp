#include "emit/LineProgram.h"

#include "support/Sort.h"

namespace dsymkit {
namespace {

/// Rows of one code range that can be copied together.
struct LiveRows {
  LineRow first;
  /// The operations that make the rows after the first.
  const uint8_t *begin;
  const uint8_t *end;
  LineRegisters last;
  /// Where the last row stops applying.
  uint64_t endAddress;
  const CodeRange *code;

  uint64_t linkedStart() const { return first.address + code->shift; }
  uint64_t linkedEnd() const { return endAddress + code->shift; }
};

/// Remembers the range, or the gap between ranges, that the last row fell in.
class RangeFinder {
public:
  explicit RangeFinder(const CodeMap &code) : code(code) {}

  const CodeRange *find(uint64_t address) {
    if (address - known.begin >= known.end - known.begin)
      search(address);
    return found;
  }

private:
  void search(uint64_t address) {
    std::span<const CodeRange> ranges = code.all();
    size_t count = code.countThrough(address);
    found = count && ranges[count - 1].contains(address) ? &ranges[count - 1] : nullptr;
    known = {address, count < ranges.size() ? ranges[count].begin : UINT64_MAX};
    if (found)
      known.end = std::min(known.end, found->end);
  }

  const CodeMap &code;
  CodeRange known;
  const CodeRange *found = nullptr;
};

/// In the order of the program, up to any damage.
std::vector<LiveRows> findLiveRows(LineHeader &header, const CodeMap &code, ShardBuilder &builder) {
  std::vector<LiveRows> liveRows;
  if (code.all().empty())
    return liveRows;
  liveRows.reserve(code.all().size());
  RangeFinder finder(code);
  LiveRows *open = nullptr;
  auto addRow = [&](const LineRow &row, const uint8_t *next) {
    const CodeRange *range = row.endSequence ? nullptr : finder.find(row.address);
    if (open && range == open->code && !row.addressWasSet && row.address >= open->last.address) {
      open->end = next;
      open->last = row;
      return;
    }
    if (open)
      open->endAddress = std::clamp(row.address, open->last.address, open->code->end);
    open =
        range ? &liveRows.emplace_back(LiveRows{row, next, next, row, range->end, range}) : nullptr;
  };
  try {
    forEachLineRow(header, addRow);
  } catch (const Error &error) {
    builder.warn(WarningId::DamagedLines, error.what(), "the rest of the line table is left out");
  }
  return liveRows;
}

class LineWriter {
public:
  LineWriter(const LineHeader &header, Buffer &out) : header(header), out(out) {}

  void beginSequence(const LiveRows &rows) {
    setAddress(rows.linkedStart());
    setRegisters(rows.first, {.isStatement = header.defaultIsStatement});
    out.u8(DW_LNS_copy);
    out.append({rows.begin, rows.end});
  }

  /// `rows` must begin where `previous` ends.
  void continueSequence(const LiveRows &previous, const LiveRows &rows) {
    setRegisters(rows.first, previous.last);
    if (std::optional<uint8_t> code = specialCodeFor(previous.endAddress - previous.last.address)) {
      out.u8(*code);
    } else {
      advanceToEnd(previous);
      out.u8(DW_LNS_copy);
    }
    out.append({rows.begin, rows.end});
  }

  void endSequence(const LiveRows &last) {
    advanceToEnd(last);
    extended(DW_LNE_end_sequence, 0);
  }

private:
  void advanceToEnd(const LiveRows &rows) {
    if (header.instructionLength == 1)
      withOperand(DW_LNS_advance_pc, rows.endAddress - rows.last.address);
    else
      setAddress(rows.linkedEnd());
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
    out.sized(linked, header.encoding.addressSize);
  }

  const LineHeader &header;
  Buffer &out;
};

} // namespace

std::vector<uint32_t> writeLineProgram(ShardBuilder &builder, LineHeader &header,
                                       const CodeMap &code, bool mayNameSequence, Buffer &out) {
  std::vector<uint32_t> sequences(code.all().size(), noSequence);
  std::vector<LiveRows> liveRows = findLiveRows(header, code, builder);
  std::vector<std::pair<uint64_t, uint32_t>> order;
  order.reserve(liveRows.size());
  for (const LiveRows &rows : liveRows)
    order.emplace_back(rows.linkedStart(), order.size());
  sortByKey(std::span(order), [](const auto &rows) { return rows.first; });

  LineWriter writer(header, out);
  // Neighbours share a sequence, which is smaller and quicker to read. Folded code keeps its own,
  // because readers cannot search sequences that overlap in part.
  const LiveRows *previous = nullptr;
  bool mayContinue = false;
  uint64_t coveredEnd = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    const LiveRows &rows = liveRows[order[i].second];
    bool isAlone = coveredEnd <= rows.linkedStart() &&
                   (i + 1 == order.size() || rows.linkedEnd() <= order[i + 1].first);
    if (mayContinue && isAlone && previous->linkedEnd() == rows.linkedStart()) {
      writer.continueSequence(*previous, rows);
    } else {
      if (previous)
        writer.endSequence(*previous);
      uint32_t &sequence = sequences[rows.code - code.all().data()];
      sequence = std::min<uint32_t>(sequence, out.size());
      writer.beginSequence(rows);
    }
    previous = &rows;
    mayContinue = !mayNameSequence && isAlone && rows.last.address < rows.endAddress;
    coveredEnd = std::max(coveredEnd, rows.linkedEnd());
  }
  if (previous)
    writer.endSequence(*previous);
  return sequences;
}

void copyLiveSequences(ShardBuilder &builder, LineHeader &header, Buffer &out) try {
  const uint8_t *start = header.program.position();
  std::optional<bool> isLive;
  forEachLineRow(header, [&](const LineRow &row, const uint8_t *next) {
    if (!isLive)
      isLive = builder.source->liveCode({row.address, row.address}, /*isLabel=*/true).has_value();
    if (!row.endSequence)
      return;
    if (*isLive)
      out.append({start, next});
    start = next;
    isLive.reset();
  });
  if (isLive.value_or(false))
    fail(".debug_line at " + hex(*builder.unit->lineTable) + ": the last sequence has no end");
} catch (const Error &error) {
  builder.warn(WarningId::DamagedLines, error.what(), "the rest of the line table is left out");
}

} // namespace dsymkit
