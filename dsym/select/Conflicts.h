// Real programs break the one-definition rule: two files define different classes of one name.
// The first definition keeps the name's slot. Every other variant gets a slot of its own, and so
// does each piece that can reach one, since `vector<A>` differs wherever `A` does. Objects that
// have the same variants still share those pieces with each other.
#pragma once

#include "select/Analyze.h"

namespace dsymkit {

void separateConflicts(const Workers &workers, LinkObjects &objects, KeyTable &slots);

} // namespace dsymkit
