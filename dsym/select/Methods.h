// Declarations of member functions are most of C++ debug info, and their mangled names most of its
// strings, so they get no key along with the types. Nearly all follow their class: kept if it wins
// and dropped if it loses. Only a stray, one that something refers to in a class that lost, has
// to find its twin in the winner. If there is none, it stays, under a declaration of its class.
#pragma once

#include "select/Analyze.h"

namespace dsymkit {

/// Each method in `pieces` that other objects may have too.
std::vector<KeyedMethod> keyMethods(const LinkObject &object, std::span<const PieceIndex> pieces,
                                    KeyTable &slots);

} // namespace dsymkit
