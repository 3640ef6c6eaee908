// Tells code and data that are in the program from what the linker discarded.
//
// An ELF linker keeps the DIEs of discarded code and writes a tombstone for their addresses. The
// value differs between linkers, but always lies outside the program's sections.
#pragma once

#include "dwarf/UnitTables.h"

namespace dsymkit::verify {

/// An address that cannot be read counts as discarded. The checks of contents report it.
class Liveness {
public:
  Liveness(const Image &program, const UnitTables &tables) : program(program), tables(tables) {}

  /// Whether a subprogram has code in the program.
  bool hasCode(const DieCursor &subprogram) const;

  /// Whether a variable has static or thread-local storage in the program.
  bool hasStorage(const DieCursor &variable, bool isInFunction) const;

private:
  const Image &program;
  const UnitTables &tables;
};

} // namespace dsymkit::verify
