// An instance of a member template stays out of a shared class, but gdb can call only the methods
// that a class lists. So if the instance has code, the class gets a copy of it. The types that the
// copy names are copies in the same shared unit, and among them a class is only declared:
//
//     struct Log { void put<Pear>(const Pear &); };     const Pear &, const Pear, struct Pear;
//
// No reference then leads from Log to Pear's definition, which gdb seeks by name at the call.

#pragma once

#include "types/Units.h"

namespace dsymkit {

/// Adds each copy as a moved piece with a slot of its own.
void copyCallableInstances(const Workers &workers, LinkGraph &link);

/// The type that a copy names in place of `type`.
PieceRef behindTypedefs(PieceRef type);

} // namespace dsymkit
