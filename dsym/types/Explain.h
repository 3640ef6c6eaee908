// What --explain-type and --report-odr print.
#pragma once

#include "live/Pieces.h"

namespace dsymkit {

/// Describes the copies of each type in `names`, and if `reportsOdr`, of each C++ type that has
/// several definitions. The dispositions must have been set.
std::string explainTypes(const LinkGraph &link, std::span<const std::string> names,
                         bool reportsOdr);

} // namespace dsymkit
