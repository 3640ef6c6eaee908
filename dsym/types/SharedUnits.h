// gdb reads in full every unit that a reference enters. If a shared type stood in the first unit
// that has it, one breakpoint would make gdb read most of the program. So in an ELF file, the
// types that several units reach go into shared units: small units that have no code.
//
//     a.c reaches A, B and C        shared unit 1: A      reached by a.c, b.c and c.c
//     b.c reaches A, B and D        shared unit 2: B      reached by a.c and b.c
//     c.c reaches A                 C stays in a.c, and D in b.c
//
// Types share a unit if the same units reach them, so gdb reads little that the unit with the
// breakpoint cannot reach. To list the units that reach each type would be quadratic. Instead the
// units are put in several orders, and in each order a type takes the first unit that reaches it.
// Two types that agree in all orders have nearly the same users. That is MinHash.
//
// Until it has relocated the program, gdb 13.1 ignores the line table of a unit without code, and
// takes the unit's name for the file of every type. So the types of different files get different
// units, and a unit is named after its file.
//
// gdb 13 seeks `'a.c'::v` in whichever unit lists a.c, and may then find another file's `v`. So a
// moved DIE does not say that it is declared in its unit's own file, and such a type stays in that
// unit too, with its place.
//
// An instance of a member template stays out of its class, and is placed apart. Otherwise
// `Log::put<T>` would let every user of Log reach every T. See MemberInstances.h.
//
// Shared units are compile units, because pahole cannot read partial units. A debugger finds their
// types by name. If a name means different things in different units, each of those units also
// keeps a copy, so that a debugger finds that one first. A library cannot know the names of its
// program, which gdb searches first, so its units import their shared units.

#pragma once

#include "types/Units.h"

namespace dsymkit {

/// Keeps the target of each DW_AT_specification in its unit, under a declaration of its class. From
/// another unit, gdb 13 would get no scope, valgrind no name and any gdb a wrong file.
void pinSpecifications(const Workers &workers, LinkGraph &link);

/// Takes the hosts from the types that move, and lists those as moved pieces.
void placeInSharedUnits(const Workers &workers, bool addsImports, LinkGraph &link);

/// How far a chain of pointers and typedefs is followed, since a damaged one may not end.
constexpr int mostSteps = 16;

/// Each shared unit repeats the scopes around its types, so there is a limit to their depth.
bool mayMove(UnitGraph &unit, const Piece &piece);

/// Visits each shared piece that a DIE refers to, or if it `descends` any DIE below it. Returns
/// where the walk ends.
InputOffset forEachTarget(UnitGraph &unit, InputOffset offset,
                          llvm::function_ref<void(PieceRef)> visit, bool descends = true);

/// Whether a member stays behind when its class goes to a shared unit.
bool isLeftOutOfMovedClass(const UnitGraph &unit, InputOffset member);

} // namespace dsymkit
