// The rows of a line program that describe live code.
#pragma once

#include "dwarf/LineTable.h"
#include "emit/ShardBuilder.h"

namespace dsymkit {

/// The registers that one row hands on to the next.
struct LineRegisters {
  uint64_t address = 0;
  uint32_t file = 1;
  uint32_t line = 1;
  uint32_t column = 0;
  uint32_t isa = 0;
  bool isStatement = false;

  static LineRegisters of(const LineRow &row) {
    return {row.address, row.file, row.line, row.column, row.isa, row.isStatement};
  }
};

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

/// In the order of the program, up to any damage.
std::vector<LiveRows> findLiveRows(LineHeader &header, const CodeMap &code, ShardBuilder &builder);

} // namespace dsymkit
