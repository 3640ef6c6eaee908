// Declarations of member functions are most of C++ debug info, and their mangled names most of its
// strings, so they get no key along with the types. Nearly all follow their class: written if it
// is the leader, and otherwise dropped.
//
// A method of any other copy needs a key only if something refers to it, or if its class claims
// other callable methods than the leader does. Then it looks for its equal in the leader. If the
// leader has no method of its signature, the first such method moves into the leader. If the
// leader has one that differs, say in a variant of a parameter's type, the method stays local.
#pragma once

#include "live/Pieces.h"
#include "support/Workers.h"

namespace dsymkit {

/// Gives method pieces their slots, and adds to the units' moved pieces and leading methods.
void mergeMethods(const Workers &workers, const InputOptions &options, LinkGraph &link);

} // namespace dsymkit
