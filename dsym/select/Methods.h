// Declarations of member functions are most of C++ debug info, and their mangled names most of its
// strings, so they get no key along with the types. Nearly all follow their class: written if it
// wins and dropped if it loses.
//
// A method of a class that lost needs a key only if something refers to it, or if its class claims
// other callable methods than the winner does. Then it looks for its equal in the winner. If the
// winner has no method of its signature, the first such method is grafted into the winner. If the
// winner has one that differs, say in a variant of a parameter's type, the method stays local.
#pragma once

#include "select/Pieces.h"
#include "support/Workers.h"

namespace dsymkit {

/// Gives method pieces their slots, and adds to the units' grafts and winning methods.
void mergeMethods(const Workers &workers, const InputOptions &options, LinkGraph &link);

} // namespace dsymkit
