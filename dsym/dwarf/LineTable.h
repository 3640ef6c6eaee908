// A line table is a header that lists files, and a program whose operations change a row of
// registers and now and then append that row to the table.
#pragma once

#include "dwarf/Unit.h"

namespace dsymkit {

/// DWARF 5's directory list or file list: a table whose columns the header describes.
struct PathTable {
  /// The name of each is a DW_LNCT constant.
  std::vector<AttributeSpec> columns;
  uint64_t rows = 0;
  std::vector<Value> cells;
};

struct SourceFile {
  StringRef name;
  uint64_t directory = 0;
  /// From DWARF 5 on, if the table has them.
  Bytes md5 = {};
  /// Before DWARF 5.
  Bytes timeAndSize = {};
};

struct LineHeader {
  LineHeader(const Unit &unit, uint64_t offset);
  /// A table with no rows and no files.
  explicit LineHeader(Encoding encoding);
  /// `fields` is at what follows the name, in the format before DWARF 5.
  void addOldFile(StringRef name, Cursor &fields);

  Encoding encoding;
  uint8_t instructionLength = 1;
  bool defaultIsStatement = true;
  int8_t lineBase = 0;
  uint8_t lineRange = 1;
  uint8_t opcodeBase = 1;
  Bytes operandCounts;
  /// The fields above, from the instruction length on.
  Bytes parameters;
  PathTable directoryTable, fileTable;
  /// By the numbers that files, rows and DW_AT_decl_file use. Before DWARF 5 those start at 1.
  std::vector<StringRef> directories;
  std::vector<SourceFile> files;
  Cursor program;
};

/// The registers that one row hands on to the next.
struct LineRegisters {
  uint64_t address = 0;
  uint32_t file = 1;
  uint32_t line = 1;
  uint32_t column = 0;
  uint32_t isa = 0;
  bool isStatement = false;
};

struct LineRow : LineRegisters {
  uint32_t discriminator = 0;
  bool basicBlock = false;
  bool prologueEnd = false;
  bool epilogueBegin = false;
  bool endSequence = false;
  /// Whether an absolute address was set since the row before, so that the operations between
  /// the two rows cannot be moved to another address as they are.
  bool addressWasSet = false;
};

/// Carries out an operation that is neither a special one nor DW_LNS_set_column. True if it appends
/// a row.
[[gnu::always_inline]] inline bool runLineOperation(uint8_t code, LineHeader &header,
                                                    uint64_t constantAdvance, Cursor &cursor,
                                                    LineRow &row) {
  switch (code) {
  case DW_LNS_extended_op: {
    Cursor operands = cursor.take(cursor.uleb());
    // gcc for Darwin pads an operand with zeros, which read as an operation of length 0.
    uint8_t extended = operands.atEnd() ? 0 : operands.u8();
    if (extended == DW_LNE_end_sequence) {
      row.endSequence = true;
      return true;
    }
    if (extended == DW_LNE_set_address) {
      if (operands.remaining() > sizeof row.address) [[unlikely]]
        fail(".debug_line at " + hex(operands.offset()) + ": an address is longer than 8 bytes");
      row.address = operands.sized(std::max<uint64_t>(operands.remaining(), 1));
      row.addressWasSet = true;
    } else if (extended == DW_LNE_set_discriminator) {
      row.discriminator = operands.uleb();
    } else if (extended == DW_LNE_define_file && header.encoding.version < 5) {
      StringRef name = operands.string();
      header.addOldFile(name.empty() ? "?" : name, operands);
    }
    break;
  }
    // clang-format off
  case DW_LNS_copy: return true;
  case DW_LNS_advance_pc: row.address += cursor.uleb() * header.instructionLength; break;
  case DW_LNS_advance_line: row.line += cursor.sleb(); break;
  case DW_LNS_set_file: row.file = cursor.uleb(); break;
  case DW_LNS_negate_stmt: row.isStatement = !row.isStatement; break;
  case DW_LNS_set_basic_block: row.basicBlock = true; break;
  case DW_LNS_const_add_pc: row.address += constantAdvance; break;
  case DW_LNS_fixed_advance_pc: row.address += cursor.u16(); break;
  case DW_LNS_set_prologue_end: row.prologueEnd = true; break;
  case DW_LNS_set_epilogue_begin: row.epilogueBegin = true; break;
  case DW_LNS_set_isa: row.isa = cursor.uleb(); break;
    // clang-format on
  default:
    for (unsigned i = 0; i < header.operandCounts[code - 1]; ++i)
      cursor.uleb();
  }
  return false;
}

/// Runs the program, and calls `visit(row, next)` for each row, where `next` is the operation
/// after the one that appended it. The files that it defines are added to the header.
template <typename Visit> void forEachLineRow(LineHeader &header, Visit visit) {
  // Nearly every row ends in a special operation, so their division is done once, here.
  struct Advance {
    uint16_t address;
    int16_t line;
  } special[256] = {};
  for (unsigned code = header.opcodeBase; code < 256; ++code) {
    unsigned step = code - header.opcodeBase;
    special[code] = {uint16_t(step / header.lineRange * header.instructionLength),
                     int16_t(header.lineBase + step % header.lineRange)};
  }

  const LineRow initial{{.isStatement = header.defaultIsStatement}};
  LineRow row = initial;
  Cursor cursor = header.program;
  while (!cursor.atEnd()) {
    uint8_t code = cursor.u8();
    if (code >= header.opcodeBase) {
      row.address += special[code].address;
      row.line += special[code].line;
    } else if (code == DW_LNS_set_column) { // common enough to be worth sparing the switch
      row.column = cursor.uleb();
      continue;
    } else if (!runLineOperation(code, header, special[255].address, cursor, row)) {
      continue;
    }
    // The one call, so that it is inlined and the row stays in registers.
    visit(std::as_const(row), cursor.position());
    if (row.endSequence) [[unlikely]]
      row = initial;
    row.discriminator = 0;
    row.basicBlock = row.prologueEnd = row.epilogueBegin = row.addressWasSet = false;
  }
}

} // namespace dsymkit
