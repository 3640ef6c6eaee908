#pragma once

#include "emit/ShardBuilder.h"

namespace dsymkit {

/// Copies the object's .debug_frame entries for live functions, and the common entries they use.
void copyFrames(ShardBuilder &builder);

} // namespace dsymkit
