// Tells code and data that are in the program from what the linker discarded.
//
// An ELF linker keeps the DIEs of discarded code and writes a tombstone for their addresses. The
// value differs between linkers, but always lies outside the program's sections.
#pragma once

#include "dwarf/reader.h"
#include "input/image.h"

namespace dsymkit::verify {

class Liveness {
public:
  /// Where a unit's indexed addresses and its range lists are.
  struct Tables {
    uint16_t version = 0;
    FormSizes sizes;
    uint64_t addressBase = 0;
    std::string_view ranges;
    uint64_t rangesBase = 0; // of the offset table in DWARF 5, of all lists before
  };

  Liveness(const Image &program, const Tables &tables) : program(program), tables(tables) {}

  /// Whether a subprogram has code in the program.
  bool hasCode(const DieReader &subprogram) const;

  /// Whether a variable has static or thread-local storage in the program.
  bool hasStorage(const DieReader &variable, bool isInFunction) const;

private:
  uint64_t indexedAddress(uint64_t index) const;
  bool hasLiveRangeList(const Attribute &ranges) const;
  bool hasLiveRangePairs(uint64_t offset) const;

  const Image &program;
  Tables tables;
};

} // namespace dsymkit::verify
