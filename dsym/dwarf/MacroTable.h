// The entries of a table in .debug_macro, or in .debug_macinfo, which came before it.
#pragma once

#include "dwarf/Unit.h"

namespace dsymkit {

struct MacroEntry {
  enum Kind : uint8_t {
    /// It points to nothing, so `bytes` mean the same anywhere.
    InPlace,
    /// `offset` is that of the text in .debug_str.
    Define,
    Undefine,
    /// `offset` is that of another table.
    Import,
  };

  Kind kind = InPlace;
  Bytes bytes;
  uint64_t line = 0;
  uint64_t offset = 0;
};

class MacroReader {
public:
  enum HeaderFlag : uint8_t { HasWideOffsets = 1, HasLineTable = 2, HasOperandTable = 4 };

  /// Reads the header of the table at `offset` in .debug_macro.
  MacroReader(const Unit &unit, uint64_t offset);
  /// False at the end of the table.
  bool next(MacroEntry &entry);

  uint16_t version = 0;
  bool hasLineTable = false;

private:
  const Unit &unit;
  Cursor cursor;
  unsigned offsetSize = 4;
};

/// All of the table at `offset` in .debug_macinfo. It points to nothing.
Bytes macroInfoAt(const Unit &unit, uint64_t offset);

} // namespace dsymkit
