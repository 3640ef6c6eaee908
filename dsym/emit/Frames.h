#pragma once

#include "emit/UnitBuilder.h"

namespace dsymkit {

/// Copies the object's .debug_frame entries for live functions, and the common entries they use.
void copyFrames(UnitBuilder &builder);

} // namespace dsymkit
