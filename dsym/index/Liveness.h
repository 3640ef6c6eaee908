// Which DIEs count as code or data that is in the program. The linker and the indexer learn the
// fate of an address in different ways, and then both decide here.
#pragma once

#include "dwarf/Abbreviations.h"
#include "dwarf/Expression.h"

namespace dsymkit {

/// The function that a DIE is, or else the one that it is in.
enum class Enclosing : uint8_t { NoFunction, DeadFunction, LiveFunction };

/// `location` is the fate of the addresses in the DIE's location expression.
inline bool isLive(const Abbreviation &die, Enclosing function, AddressUse location) {
  if (die.tag != DW_TAG_variable && die.tag != DW_TAG_constant)
    return function == Enclosing::LiveFunction && die.has(HasLowPc | HasRanges);
  return location == AddressUse::Live ||
         (function == Enclosing::NoFunction && die.has(HasConstValue));
}

} // namespace dsymkit
