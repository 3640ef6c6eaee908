// Some declarations cannot be matched to their definitions by their keys. An unnamed one has
// nothing to go by, and under -gsimple-template-names a module spells names in another way than the
// objects that import it. But a typedef that leads to such a declaration has a name. The same
// typedef in the module, or in a unit that defines the unnamed type, leads to the definition, and
// can stand in:
//
//     module:  typedef struct { int x; } T;
//     object:  typedef <an unnamed declaration> T;     takes the slot of the module's T
//
// This runs after colour refinement, and goes by name. It is safe for the reason that a declaration
// is: it only ever replaces a type without contents, and only if its name has one definition.
//
// Likewise, if a scope of a module defines only one unnamed structure, union or enumeration, an
// unnamed declaration of that kind in that scope can mean no other.
#pragma once

#include "live/Pieces.h"

namespace dsymkit {

/// Gives such typedefs the slot of those that stand in, if all of that name are the same.
void resolveAliases(LinkGraph &link);

} // namespace dsymkit
