// Gives each name in an index one offset in an existing string section. Most names are there,
// where their DIE points. The others (inline strings, those of .dwo files, a template's name
// without its arguments) are looked for, and appended only if absent, so that a second run appends
// nothing.
#pragma once

#include "index/EntryCollector.h"
#include "support/Workers.h"

namespace dsymkit {

struct ScannedUnit {
  CollectedEntries collected;
  StringList strings;
};

/// Fills in the offset of every name, and returns the bytes to append to `section`. The units'
/// strings have their slots from `table`.
Buffer assignNameOffsets(const Workers &workers, std::span<ScannedUnit> units,
                         const KeyTable &table, Bytes section);

} // namespace dsymkit
