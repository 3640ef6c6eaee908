// The entries of a table in .debug_macro, or in .debug_macinfo, which came before it.

#pragma once

#include "dwarf/Unit.h"

namespace dsymkit {

struct MacroEntry {
  enum Kind : uint8_t {
    /// It starts or ends a file, so `bytes` mean the same anywhere.
    File,
    /// Likewise, but the bytes end in `text`.
    InPlace,
    /// `offset` is that of the text in .debug_str.
    Define,
    Undefine,
    /// `offset` is that of another table.
    Import,
  };
  Kind kind = File;
  Bytes bytes;
  StringRef text;
  uint64_t line = 0;
  uint64_t offset = 0;
};

class MacroReader {
public:
  enum HeaderFlag : uint8_t { HasWideOffsets = 1, HasLineTable = 2, HasOperandTable = 4 };

  /// Reads the header of the table at `offset`. A table in .debug_macinfo has none.
  MacroReader(const Unit &unit, uint64_t offset, bool isInMacinfo);

  /// False at the end of the table.
  bool next(MacroEntry &entry);

  uint16_t version = 0;
  bool hasLineTable = false;

private:
  const Unit &unit;
  Cursor cursor;
  bool isInMacinfo;
  unsigned offsetSize = 4;
};

} // namespace dsymkit
