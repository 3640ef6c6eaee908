// `ld -r` makes a hidden global local, and ThinLTO makes a static one global. So a program can have
// several variables named `state`, and after Apple's linker their stabs are equal too. The order of
// the stabs need not be that of the variables.

#pragma once

#include "input/Atoms.h"

namespace dsymkit {

/// Gives each such variable of `object` the one symbol of the program that agrees with it in
/// section, visibility and contents. If several do, the variable is dropped with a warning.
void chooseAmongNamesakes(std::vector<MapSymbol> &symbols, const MachOFile &object,
                          const Binary &binary, const Atoms &atoms, Warnings &warnings);

} // namespace dsymkit
